"""A board's label: its id as a QR code and as text, on 62 by 29 mm."""

from xml.sax.saxutils import escape

import segno

_QUIET_MODULES = 4
_TEXT_WIDTH = 32


def qr_code(device_id: str) -> segno.QRCode:
    return segno.make_qr(device_id, error="m")


def label_svg(device_id: str, board: str, name: str | None) -> bytes:
    picture = qr_code(device_id).png_data_uri(scale=12, border=_QUIET_MODULES)
    lines = {7: name or "", 13: device_id[:16], 17: device_id[16:], 24: board}
    texts = "".join(
        f'<text x="29" y="{y}" font-size="{_font_size(line):.2f}">{escape(line)}</text>\n'
        for y, line in lines.items()
    )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="62mm" height="29mm" viewBox="0 0 62 29" '
        'font-family="monospace">\n<rect width="62" height="29" fill="white"/>\n'
        f'<image width="29" height="29" href="{picture}"/>\n{texts}</svg>\n'
    ).encode()


def _font_size(line: str) -> float:
    """A monospaced letter is about 0.6 of its size wide."""
    return _TEXT_WIDTH / 0.6 / max(len(line), 17)
