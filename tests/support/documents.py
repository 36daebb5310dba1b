"""Documents as office programs, scanners and phones make them."""

import io

import docx
import pypdfium2
from fpdf import FPDF

from tests.support.client import wait_for

LEASE = [
    "The tenancy begins on 1 March. The monthly rent is 840 euros, and it is due on the third working day.",
    "Cats and small animals are allowed in the flat. Dogs need the written consent of the landlord.",
    "The deposit amounts to 2,520 euros. It is held at the Harbour Savings Bank until the keys are returned.",
]
LETTER = """Riverside Water
12 Mill Street

3 February 2093

Dear Ms Okafor,
Thank you for your letter of 20 January.
Please pay the outstanding amount of 84.20 EUR by 27 February 2093.
Please return the enclosed form within 14 days.
Yours sincerely"""


def pdf_of(*pages, password=None, font=None):
    pdf = FPDF()
    if password:
        pdf.set_encryption(owner_password="owner", user_password=password)
    if font:
        pdf.add_font("own", fname=font)
    pdf.set_font("own" if font else "Helvetica", size=11)
    pdf.set_auto_page_break(False)
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 5.5, text, align="L")
    return bytes(pdf.output())


def photo_of(text, format="JPEG", turned=0, **options):
    with pypdfium2.PdfDocument(pdf_of(text)) as pdf:
        picture = pdf[0].render(2.5, crop=(0, 560, 0, 0)).to_pil().convert("RGB")
    picture.rotate(turned, expand=True, fillcolor="white").save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def word_file_of(*paragraphs, table=()):
    document = docx.Document()
    for each in paragraphs:
        document.add_paragraph(each)
    if table:
        for row, texts in zip(document.add_table(len(table), len(table[0])).rows, table, strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    document.save(file := io.BytesIO())
    return file.getvalue()


def upload(user, content, name="lease.pdf"):
    return user.request("POST", "/documents", files={"file": (name, content)}, timeout=600)


def give(user, content, name="lease.pdf", seconds=280):
    """Upload it, and return it once it is read or has failed."""
    sent = upload(user, content, name)
    assert sent.status_code == 201, sent.text
    path = f"/documents/{sent.json()['id']}"
    wait_for(lambda: user.get(path)["status"] != "running", "the document", seconds)
    return user.get(path)


def text_of(user, document, page=1):
    return user.get(f"/documents/{document['id']}/pages/{page}")["text"]
