/* WAMR and tinycbor include this; nothing that the TA links sets errno. */
