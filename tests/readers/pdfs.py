import io

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import SimpleDocTemplate


def pdf(*pages, **options):
    """A page is a list of (x, y, text) with an optional size and font, or of functions that draw."""
    canvas = Canvas(saved := io.BytesIO(), pagesize=(600, 800), **options)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
            else:
                x, y, text, size, font = (*item, *(11, "Helvetica")[len(item) - 3 :])
                canvas.setFont(font, size)
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def column(x, lines, top=700):
    return [(x, top - 14 * row, line) for row, line in enumerate(lines)]


def flowed(*flowables):
    SimpleDocTemplate(saved := io.BytesIO(), pagesize=(600, 800)).build(list(flowables))
    return saved.getvalue()
