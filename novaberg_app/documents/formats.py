"""Opens a file by its content, and gives the text of each page. It runs only in the process of `extraction`.

Each library is imported when its format is met, since a person waits for this process to start.
"""

import codecs
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from novaberg_app.documents.limits import MAX_PAGES, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

Recognise = Callable[["Image"], str]

# Word and text files have no fixed pages.
_CHARACTERS_OF_A_PAGE = 3000
# A scan may carry a line of text, such as its app's stamp.
_TEXT_ON_A_SCAN, _SHARE_OF_A_SCAN = 200, 0.3
_PIXELS = 3000
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STARTS_A_LINE = re.compile(r"[-•*#>|–] |\d+[.)] [A-ZÄÖÜ](?!\w+ \d{4})")


@dataclass(frozen=True)
class Opened:
    format: str
    pages: int
    text_of: Callable[[int, Recognise], str]
    """Takes a page's index."""


def open_document(path: Path) -> Opened:
    with path.open("rb") as file:
        start = file.read(1024)
    if not start:
        raise Unreadable("empty")
    if re.search(rb"(?:\A|[\r\n]|\A\xef\xbb\xbf)\s*%PDF-\d", start):
        return _pdf(path)
    if start.startswith(b"PK\x03\x04"):
        return _in_pages("word", _word_text(path))
    if start.startswith(_OLD_OFFICE):
        raise Unreadable("encrypted" if "EncryptedPackage".encode("utf-16-le") in path.read_bytes() else "format")
    return _picture(path) or _text(path, start)


def _pdf(path: Path) -> Opened:
    import pypdfium2

    try:
        pdf = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable("encrypted" if locked else "broken") from None
    pdf.init_forms()

    def text_of(index: int, recognise: Recognise) -> str:
        if pdf.formenv:
            # What was filled into a form is no part of the page's text before this.
            (form := pdf[index]).flatten()
            form.close()
        page = pdf[index]
        text = page.get_textpage().get_text_range()
        if len(text.strip()) < _TEXT_ON_A_SCAN and _looks_scanned(page, text):
            text = max(text, recognise(page.render(_PIXELS / max(page.get_size()), grayscale=True).to_pil()), key=len)
        page.close()
        return _unwrapped(_tidied(text))

    return Opened("pdf", len(pdf), text_of)


def _looks_scanned(page: Any, text: str) -> bool:
    """Without any text, a page that is not blank may also have its letters drawn as shapes."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    if not text.strip():
        return any(True for _ in page.get_objects())
    boxes = (each.get_bounds() for each in page.get_objects([FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > _SHARE_OF_A_SCAN * page.get_width() * page.get_height())


def open_picture(path: Path) -> "Image | None":
    from pi_heif import register_heif_opener
    from PIL import Image, UnidentifiedImageError

    register_heif_opener()
    try:
        picture = Image.open(path, formats=("JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF", "GIF"))
        picture.load()
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise Unreadable("too_demanding") from None
    return picture


def upright_on_white(picture: "Image") -> "Image":
    from PIL import Image, ImageOps

    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)


def _picture(path: Path) -> Opened | None:
    from PIL import ImageOps

    if (picture := open_picture(path)) is None:
        return None

    def text_of(index: int, recognise: Recognise) -> str:
        picture.seek(index)
        on_white = upright_on_white(picture).convert("L")
        scale = min(_PIXELS / max(on_white.size), 2)
        return _unwrapped(_tidied(recognise(ImageOps.scale(on_white, scale))))

    return Opened("picture", getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1, text_of)


def _word_text(path: Path) -> str:
    import docx

    with zipfile.ZipFile(path) as archive:
        if not any(name.startswith("word/") for name in archive.namelist()):
            raise Unreadable("format")
    document = docx.Document(str(path))
    first = document.sections[0]
    margins = (first.first_page_header, first.header, first.first_page_footer, first.footer)
    *headers, body = [each.part.element for each in margins[:2] if not each.is_linked_to_previous] + [document.element]
    footers = [each.part.element for each in margins[2:] if not each.is_linked_to_previous]
    return "".join(piece for part in (*headers, body, *footers) for piece in _word_pieces(part))


def _word_pieces(element: Any, in_a_row: bool = False) -> Iterator[str]:
    """Yield the text as Word shows it: with tables, text boxes and tracked insertions, and with its page breaks."""
    tag = str(element.tag).removeprefix(_WORD)
    if tag in ("del", "moveFrom", "pPr") or tag.endswith("}Fallback"):
        return
    if tag == "lastRenderedPageBreak" or (tag == "br" and element.get(f"{_WORD}type") == "page"):
        yield "\f"
    else:
        yield (element.text or "") if tag == "t" else {"tab": " ", "br": "\n", "noBreakHyphen": "-"}.get(tag, "")
    for child in element:
        yield from _word_pieces(child, in_a_row or tag == "tr")
    yield {"p": " " if in_a_row else "\n", "tr": "\n"}.get(tag, "")


def _text(path: Path, start: bytes) -> Opened:
    from novaberg_app.formats.decoding import as_text
    from novaberg_app.formats.records import BrokenFile

    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or not any(start[1:16:2])
    if start.startswith(b"{\\rtf") or (re.search(rb"[\0-\x08\x0e-\x19]", start.rstrip(b"\0")) and not is_wide):
        raise Unreadable("format")
    try:
        with path.open("rb") as file, as_text(file) as decoded:
            text = decoded.read(2 * MAX_PAGES * _CHARACTERS_OF_A_PAGE)
            if decoded.read(1):
                raise Unreadable("too_many_pages")
    except BrokenFile:
        raise Unreadable("encoding") from None
    if re.match(r"(?is)\s*(?:<!--.*?-->\s*)*<(?:!doctype html|html)", text):
        import trafilatura

        return _in_pages("html", trafilatura.extract(text, favor_recall=True, include_comments=False) or "")
    return _in_pages("text", "\f".join(_unwrapped(_tidied(sheet)) for sheet in text.split("\f")))


def _in_pages(format: str, text: str) -> Opened:
    pages = [page for sheet in text.split("\f") for page in _filled(_tidied(sheet).splitlines(keepends=True))]
    if not pages:
        raise Unreadable("empty")
    return Opened(format, len(pages), lambda index, _: pages[index])


def _filled(lines: Iterable[str]) -> list[str]:
    pages = [""]
    for piece in (piece for line in lines for piece in re.findall(r"(?s).{1,3000}(?:\s|\Z)|.{1,3000}", line)):
        if len(pages[-1]) >= _CHARACTERS_OF_A_PAGE:
            pages.append("")
        pages[-1] += piece
    return [page.strip() for page in pages if page.strip()]


def _tidied(text: str) -> str:
    """PDFium marks a hyphen at the end of a line with U+FFFE. It joins the word, unless a capital follows."""
    text = re.sub("[\ufffe\x02](?=[A-ZÄÖÜ])", "-", text.replace("\r\n", "\n"))
    text = re.sub("[\ufffe\u00ad\ufeff\0-\x08\x0b-\x1f\ud800-\udfff]", "", text)
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r" ?\n ?", "\n", re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFC", text)))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _unwrapped(text: str) -> str:
    """Join the lines that were broken only because they were full."""
    lines = [line.strip() for line in text.split("\n")]
    width = max(map(len, lines))
    if not 30 < width < 160:
        return text
    joined = lines[:1]
    for before, line in pairwise(lines):
        was_full = len(before) + len(line.partition(" ")[0]) >= 0.8 * width
        goes_on = line[:1].islower() and len(before) > width // 2
        if not line or not (was_full or goes_on) or _STARTS_A_LINE.match(line):
            joined.append(line)
        elif re.search(r"[^\W\d]-$", before):
            joined[-1] = joined[-1].removesuffix("-" if line[0].islower() else "") + line
        else:
            joined[-1] += f" {line}"
    return "\n".join(joined)
