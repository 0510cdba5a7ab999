"""Writes the definitions for each language, and the docs table, from the list of codes."""

from pathlib import Path

from watz_sdk.codes import Code
from watz_sdk.paths import SOURCE_ROOT

_NOTICE = "Written by `make codes` from watz_sdk/codes.py."


def _c_header() -> str:
    rows = " \\\n".join(
        f'    X({code.name}, {code.value}, "{code.slug}", "{code.meaning}")' for code in Code
    )
    return f"""/* {_NOTICE} */
#ifndef WATZ_CODES_H
#define WATZ_CODES_H

/* clang-format off */
#define WATZ_CODES(X) \\
{rows}

#define WATZ_CODE_ENUMERATOR(name, number, slug, meaning) WATZ_##name = (number),
typedef enum {{ WATZ_CODES(WATZ_CODE_ENUMERATOR) }} watz_code;

#define WATZ_CODE_SLUG(name, number, slug, meaning) case (number): return (slug);
static inline const char *watz_code_slug(int code)
{{
    switch (code) {{ WATZ_CODES(WATZ_CODE_SLUG) default: return "unknown_code"; }}
}}

#define WATZ_CODE_MEANING(name, number, slug, meaning) case (number): return (meaning);
static inline const char *watz_code_meaning(int code)
{{
    switch (code) {{ WATZ_CODES(WATZ_CODE_MEANING) default: return "The code is unknown."; }}
}}
/* clang-format on */

#endif
"""


def _rust_module() -> str:
    failures = [code for code in Code if code is not Code.OK]
    constants = "".join(
        f"    /// {code.meaning}\n    pub const {code.name}: Self = Self({code.value});\n"
        for code in failures
    )
    arms = "".join(
        f'            {code.value} => ("{code.slug}", "{code.meaning}"),\n' for code in failures
    )
    return f"""// {_NOTICE}

#[rustfmt::skip]
impl crate::Error {{
{constants}
    pub(crate) fn words(self) -> (&'static str, &'static str) {{
        match self.0 {{
{arms}            _ => ("unknown_code", "The code is unknown."),
        }}
    }}
}}
"""


def _go_file() -> str:
    failures = {f"Err{code.name.title().replace('_', '')}": code for code in Code if code.value}
    constants = "".join(
        f"\t// {code.meaning}\n\t{name} Code = {code.value}\n" for name, code in failures.items()
    )
    cases = "".join(
        f'\tcase {name}:\n\t\treturn "{code.slug}", "{code.meaning}"\n'
        for name, code in failures.items()
    )
    return f"""// {_NOTICE}

package watz

const (
{constants})

func (c Code) words() (name, meaning string) {{
\tswitch c {{
{cases}\t}}
\treturn "unknown_code", "The code is unknown."
}}
"""


def _docs_page() -> str:
    rows = "\n".join(f"| {code.value} | `{code.slug}` | {code.meaning} |" for code in Code)
    return f"""# Result and refusal codes

<!-- {_NOTICE} -->

One list serves the WASI-RA calls, the TA, the agent and the verifier. Codes 0 to 5 are WASI-RA's
published results. From 6 to 19, nothing was judged. From 20 to 39, the reader of a message refused
it; from 40 to 59, the board refused or ended an app; from 60, the verifier refused.

| Number | Name | Meaning |
|---|---|---|
{rows}
"""


def rendered_files() -> dict[Path, str]:
    return {
        SOURCE_ROOT / "wasi-ra-sdk/include/watz_codes.h": _c_header(),
        SOURCE_ROOT / "wasi-ra-sdk/rust/src/codes.rs": _rust_module(),
        SOURCE_ROOT / "wasi-ra-sdk/go/codes.go": _go_file(),
        SOURCE_ROOT / "docs/codes.md": _docs_page(),
    }


if __name__ == "__main__":
    for path, text in rendered_files().items():
        path.write_text(text)
