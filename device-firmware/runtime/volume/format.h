/*
 * The volume on disk: a row of slots, each holding one encrypted block. Numbers are little-endian.
 * A change here needs a new VOLUME_VERSION, and code that still opens the old one.
 */
#ifndef WATZ_VOLUME_FORMAT_H
#define WATZ_VOLUME_FORMAT_H

#include "wire/crypto.h"

#define VOLUME_VERSION 1U
#define VOLUME_BLOCK_SIZE 4096U

/* Slots come in groups that one block of bits can map. The first few of a group have fixed uses. */
#define VOLUME_GROUP_SLOTS (8U * VOLUME_BLOCK_SIZE)
#define VOLUME_GROUPS_MAX 48U
#define VOLUME_HEAD_SLOT 1U /* and the next, in turns; in the first group only */
#define VOLUME_MAP_SLOT 3U  /* and the next, in turns */
#define VOLUME_FIXED_SLOTS 5U

#define VOLUME_HOLE 0U
/* Never on disk: the block has changed, and only the cache has it. */
#define VOLUME_UNWRITTEN UINT32_MAX

/* An edge of the Merkle tree: only the one ciphertext that was written for it has this tag. */
struct volume_ref {
    uint32_t slot;
    uint8_t nonce[WATZ_GCM_NONCE_SIZE];
    uint8_t tag[WATZ_GCM_TAG_SIZE];
};

#define VOLUME_FANOUT_BITS 7U
#define VOLUME_FANOUT (1U << VOLUME_FANOUT_BITS)
#define VOLUME_TOPS 6U

/* A sparse array of blocks: two direct ones, then subtrees with 1, 2, 3 and 4 levels of index. */
struct volume_tree {
    struct volume_ref tops[VOLUME_TOPS];
};

#define VOLUME_ROOT_INODE 1U
#define VOLUME_TMP_INODE 2U

struct volume_inode {
    uint8_t type;  /* enum volume_type */
    uint8_t depth; /* of a directory: that of its deepest bucket */
    uint16_t unused;
    uint32_t links;
    uint32_t parent;  /* of a directory */
    uint32_t entries; /* of a directory */
    uint64_t size;
    uint64_t accessed, modified, changed;
    uint8_t spare[16];
    struct volume_tree content;
};

#define VOLUME_INODES_PER_BLOCK 16U
#define VOLUME_INODE_MAP_WORDS 256U

struct volume_inode_map {
    uint64_t taken[VOLUME_INODE_MAP_WORDS];
    /* Taken, but with no name: to be freed when closed, or else by the next mount. */
    uint64_t orphaned[VOLUME_INODE_MAP_WORDS];
};

/* Followed by its name, and then at once by the next entry. */
struct __attribute__((packed)) volume_entry {
    uint32_t position; /* 24 bits of the name's hash, then 6 that make it unique */
    uint32_t inode;
    uint8_t type;
    uint8_t name_size;
};

/* The entries of a directory whose positions share their first `depth` bits, in rising order. */
struct volume_bucket {
    uint16_t depth;
    uint16_t size;
    uint8_t entries[VOLUME_BLOCK_SIZE - 4];
};

/* The root of the Merkle tree. The app's record holds the reference to it. */
struct volume_head {
    uint32_t version;
    uint32_t slots;
    uint32_t orphans;
    uint32_t unused;
    uint8_t name_salt[16];
    struct volume_tree inodes;
    struct volume_tree inode_map;
    struct volume_ref slot_maps[VOLUME_GROUPS_MAX];
};

union volume_block {
    uint8_t bytes[VOLUME_BLOCK_SIZE];
    uint64_t words[VOLUME_BLOCK_SIZE / 8];
    struct volume_ref refs[VOLUME_FANOUT];
    struct volume_inode inodes[VOLUME_INODES_PER_BLOCK];
    struct volume_inode_map inode_map;
    struct volume_bucket bucket;
    struct volume_head head;
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "blocks are used as they are stored");
_Static_assert(sizeof(struct volume_ref) == 32 && sizeof(struct volume_inode) == 256 &&
                   sizeof(union volume_block) == VOLUME_BLOCK_SIZE,
               "the layout is fixed");

#endif
