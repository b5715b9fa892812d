import unicodedata

import pytest

from retrieval.errors import InputError
from retrieval.readers.decoding import decode_text

WESTERN = "The café’s “déjeuner” menu costs €5 — and so says Müller.\nSecond line.\n"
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
        ("A promoção à noite não é válida às terças.\n", "cp1252"),
        ("Kaptan, gemiyi boğazın güneyindeki iskeleye yanaştırdı ve yükü İstanbul'a gönderdi.\n", "cp1254"),
        ("Kapitán převezl šest žáků přes řeku a ještě stihl večerní vlak do Plzně.\n", "iso8859_2"),
        (JAPANESE, "iso2022_jp"),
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


def test_a_stray_nul_does_not_make_text_utf16(read):
    lines = [
        "The lock opens at six in the morning.",
        "Boats wait below the weir.",
        "The keeper takes the toll in cash.",
    ]
    assert read("a.txt", f"{lines[0]}\n\0{lines[1]}\n{lines[2]}\n").text.split("\n\n") == lines


def test_a_guessed_code_page_is_named_in_a_warning(read):
    assert "was read as Windows-1252" in read("a.txt", "Un café crème.".encode("cp1252")).warnings[0]
    assert read("a.txt", "Un café crème.").warnings == ()


def test_an_accent_far_into_a_file_counts():
    assert decode_text(b"Plain words.\n" * 20_000 + "Zürich".encode(), "a.txt").endswith("Zürich")


@pytest.mark.parametrize(
    ("declaration", "text", "encoding"),
    [
        ('<meta charset="iso-8859-15">', "Un œuf à 2 €", "iso-8859-15"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "Порт", "koi8-r"),
        ('<meta charset="iso-8859-1">', "“Two” for €2", "cp1252"),
    ],
)
def test_a_page_is_read_in_the_charset_that_it_declares(read, declaration, text, encoding):
    assert read("a.html", f"{declaration}<p>{text}</p>".encode(encoding)).text == text


def test_binary_data_is_refused():
    with pytest.raises(InputError, match=r"a\.txt holds binary data"):
        decode_text(bytes(range(256)) * 4, "a.txt")
