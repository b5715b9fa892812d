import unicodedata

import pytest

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import decode_text

WESTERN = "The café’s “naïve” menu costs €5 — até amanhã, Müller.\nSecond line.\n"
CHINESE = "北京是中国的首都，也是文化中心。\n长江是亚洲最长的河流。\n"
TRADITIONAL = "臺北是臺灣的政治與經濟中心，擁有許多歷史建築。這座城市的夜市非常熱鬧，吸引了來自世界各地的遊客。\n" * 3
RUSSIAN = "Москва является столицей России и крупнейшим городом страны по численности населения.\n" * 3
JAPANESE = "東京は日本の首都であり、世界でも有数の大都市です。多くの人が電車で通勤しています。\n" * 3
KOREAN = "서울은 대한민국의 수도이며 가장 큰 도시입니다. 많은 사람들이 지하철을 이용합니다.\n" * 3
POLISH = "Warszawa jest stolicą Polski i największym miastem kraju. Leży nad Wisłą, w środkowej części państwa.\n" * 3
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, encoding) for encoding in (*UNICODE, "cp1252")),
        *((CHINESE, encoding) for encoding in (*UNICODE, "gbk")),
        ("café\n", "cp1252"),
        ("A promoção à noite: größer, «déjà», 20°C, ½ price, £3.\n", "cp1252"),
        ("北京\n", "gbk"),
        ("The capital is 北京 and “quotes” matter.\n", "gbk"),
        (TRADITIONAL, "gbk"),
        (TRADITIONAL, "big5"),
        (RUSSIAN, "cp1251"),
        (JAPANESE, "cp932"),
        (KOREAN, "cp949"),
        (POLISH, "cp1250"),
    ],
    ids=lambda value: value[:9],
)
def test_any_encoding_reads_like_utf8(text, encoding):
    assert decode_text(text.replace("\n", "\r\n").encode(encoding), "a.txt") == text


def test_text_is_composed_and_without_nul():
    decomposed = unicodedata.normalize("NFD", "Thủ đô Hà Nội là một thành phố lớn")
    assert decode_text(f"{decomposed}\0\rﬁne".encode(), "a.txt") == "Thủ đô Hà Nội là một thành phố lớn\nfine"


def test_one_windows_byte_does_not_spoil_utf8():
    assert decode_text("Hà Nội, Zürich, ".encode() + b"caf\xe9", "a.txt") == "Hà Nội, Zürich, café"


def test_binary_data_is_refused():
    with pytest.raises(InputError, match=r"a\.txt holds binary data"):
        decode_text(bytes(range(256)) * 4, "a.txt")
