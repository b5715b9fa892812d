import pytest

from retrieval.ingest.language import detect_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Berlin ist die Hauptstadt von Deutschland und liegt an der Spree. Die Stadt hat viele Museen.", "German"),
        ("Paris est la capitale de la France et se trouve sur la Seine, dans le nord du pays.", "French"),
        ("Madrid es la capital de España y la ciudad más poblada del país desde hace siglos.", "Spanish"),
        ("Amsterdam is de hoofdstad van Nederland en was in de gouden eeuw een rijke stad.", "Dutch"),
        ("Thủ đô nước Cộng hòa xã hội chủ nghĩa Việt Nam là Hà Nội.", "Vietnamese"),
        ("北京是中国的首都，也是文化中心。", "Chinese"),
        ("Москва является столицей России.", "Russian"),
        ("The river rose for three days.", None),
        ("Gabriel García Márquez, Cien años de soledad (Editorial Sudamericana, Buenos Aires)", None),
        ("Mao Zedong (毛泽东) was born in Shaoshan.", None),
        ("Murine hepatocyte apoptosis inhibits tumour necrosis via caspase activation", None),
        ("city: Lyon; river: Rhône; people: 522250; area: 48; region: Auvergne", None),
        ("", None),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language
