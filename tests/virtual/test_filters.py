import pytest

from droidloop.virtual.system.filters import IntentFilter

SITE = {"scheme": ["https"], "host": ["*.shop.test"]}


@pytest.mark.parametrize(
    ("data", "uri", "mime", "matches"),
    [
        ({}, None, None, True),
        ({}, "https://a.shop.test", None, False),
        (SITE, "https://a.shop.test/any", None, True),
        (SITE, "https://shop.test.evil/", None, False),
        (SITE, "http://a.shop.test", None, False),
        (SITE, "https://a.shop.test", "text/plain", False),
        (SITE | {"port": ["8"]}, "https://a.shop.test:9", None, False),
        (SITE | {"path": ["/a b"]}, "https://a.shop.test/a%20b?x=1", None, True),
        (SITE | {"pathPrefix": ["/item"]}, "https://a.shop.test/list", None, False),
        (SITE | {"pathPattern": ["/c+/.*\\.pdf"]}, "https://a.shop.test/c+/x.pdf", None, True),
        (SITE | {"pathPattern": ["/.*\\.pdf"]}, "https://a.shop.test/xpdf", None, False),
        ({"scheme": ["shop"], "path": ["/ignored"]}, "shop://without/host", None, True),
        ({"scheme": ["https"], "host": ["@7F0E0001"]}, "https://from.resources", None, True),
        ({"mimeType": ["image/*"]}, "content://photos/1", "image/png", True),
        ({"mimeType": ["image/*"]}, None, "text/plain", False),
    ],
)
def test_data_is_matched_as_on_android(data, uri, mime, matches):
    assert IntentFilter(["VIEW"], ["DEFAULT"], data).matches("VIEW", ["DEFAULT"], uri, mime) is matches
