"""The usual secrets of crawlers and bots. Every value is made up."""

import json
from random import Random
from uuid import UUID

import pytest

from dwch.builtin_plugins.secrets.detection import detect
from dwch.builtin_plugins.secrets.masks import masked

HEX = Random(1).randbytes(16).hex()
ID = str(UUID(HEX))
PASSWORD = "Kq40" + "root123"
EXPORT = '[{"name": "SUB", "value": "@", "domain": ".example.com"}]'


def shown(text, path):
    return masked(text, sorted({found.start: found for found in detect(text, path)}.values(), key=lambda f: f.start))


@pytest.mark.parametrize(
    ("path", "template", "secret"),
    [
        ("a.json", '{"cookie": "@", "n": 1}', f"SCF={HEX * 50}; SUB=_2A25Zq15KxdeRhGeFJ6; n=1"),
        ("a.py", "headers['Cookie'] = '@'", f'a="b"; SUB={HEX}'),
        ("a.sh", "curl -H 'cookie: @' x", f"SUB={HEX}"),
        ("a.py", "cookies = {\n  'lang': 'zh-Hans-CN',\n  'SESSDATA': '@',\n}", "Kq18ab%2C1767225600%2Cc1d2e"),
        ("data/shop_cookies.json", EXPORT, HEX),
        ("state.json", '{"cookies": [{"name": "a", "value": "@", "httpOnly": true}]}', HEX),
        ("jar", ".example.com\tTRUE\t/\tFALSE\t0\tSUB\t@\n", HEX),
        ("a.py", 'os.environ["KAGGLE_KEY"] = "@"', HEX),
        ("a.py", 'getenv("AMAP_KEY", "@")', HEX),
        ("a.py", "params = {'key': '@'}", HEX),
        ("a.py", "SCKEY = '@'", "SCT123456TKq19abcdefghijklmnop"),
        ("a.yml", "  mchKey: @\n", "Kq31ABCDEFGH1234567890abcdefgh12"),
        ("a.yml", "  sk: @\n", "Kq35AbCdEfGhIjKlMnOpQrStUv"),
        ("A.java", 'getConnection(url(), "root", "@");', PASSWORD),
        ("a.py", "s.login(sender, '@')", "kqzvmwxhbdfgjlnp"),
        ("a.py", "pymysql.connect('db', 'root', '@', 'shop')", PASSWORD),
        ("a.yml", 'test: ["CMD", "mysqladmin", "ping", "-uroot", "-p@"]', PASSWORD),
        ("a.py", "post('https://open.feishu.cn/open-apis/bot/v2/hook/@')", ID),
        ("a.py", "post('https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key=@')", ID),
        ("a.py", "post('https://oapi.dingtalk.com/robot/send?access_token=@')", HEX * 2),
        ("a.py", "post('https://sctapi.ftqq.com/@.send')", "SCT99887TKq22abcdefghijk"),
        ("a.properties", "# 测试账号 admin 密码：@\n", "Kq39test88"),
    ],
    ids=lambda value: value[:12],
)
def test_only_the_secret_is_masked(path, template, secret):
    before, after = template.split("@")
    result = shown(before + secret + after, path)
    assert result.startswith(f"{before}[dwch-masked:") and result.endswith(f"]{after}")
    assert secret[-8:] not in result


@pytest.mark.parametrize(
    "text",
    [
        f'cacheKey = "{HEX}"; publicKey = "{HEX}"; ENV GPG_KEY {HEX}',
        f'<li key="{HEX}">; rows = [{{ key: "{ID}" }}]',
        'titleKey: "settings.step2.confirmButton3Label", key: "getUserByIdOrName"',
        'REDIS_KEY = "user:20240101:profile:v2"; S3_KEY = "uploads/2024/01/15/a1/b2"',
        f'"node_modules/path-key": {{"integrity": "sha512-{HEX}"}}, "cookie": "^0.7.1"',
        "document.cookie = `theme=${theme}; max-age=31536000`; cookies = {'lang': 'zh-Hans-CN'}",
        'login(request, user, "django.contrib.auth.backends.ModelBackend"); login("alice")',
        'docker run --name mysql -p3306:3306; mysql -uroot -p"$MYSQL_ROOT_PASSWORD"; mysql -p shop_2024',
        "https://open.feishu.cn/open-apis/bot/v2/hook/xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx 密码：6-20位",
    ],
)
def test_other_keys_stay_readable(text):
    assert shown(text, "a.jsx") == text


def test_an_untracked_export_of_cookies_is_withheld(dwch_project):
    project = dwch_project({"en/cookies.json": json.dumps({"title": "We use cookies"})})
    project.write({"cookies.json": EXPORT.replace("@", "plainvalue"), "cookiecutter.json": '{"name": "shop"}'})
    project.run("ask", "Read the cookies", "*.json", "en/*.json").expect(0)
    assert "plainvalue" not in project.clipboard
    assert "We use cookies" in project.clipboard and '"shop"' in project.clipboard
