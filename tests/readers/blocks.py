def texts(document):
    return [block.text for block in document.blocks]


def outline(document):
    return [(block.headings, block.text) for block in document.blocks]


def block_with(document, words):
    return next(block for block in document.blocks if words in block.text)
