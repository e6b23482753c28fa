import ssl

import certifi
import pytest

from zeitnot.bot.support.network import tls_context


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_python_without_certificates_trusts_the_public_ones(has_folder, monkeypatch, tmp_path):
    monkeypatch.setattr(ssl.SSLContext, "load_default_certs", lambda *_: None)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    if has_folder:
        (tmp_path / "0123abcd.0").touch()
    public = ssl.create_default_context(cafile=certifi.where()).get_ca_certs()
    assert tls_context(None).get_ca_certs() == ([] if has_folder else public)
