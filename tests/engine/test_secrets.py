"""Masking finds credentials wherever they stand, and nothing else."""

import string
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelog.engine.secrets import kinds_in, mask

HEX = "0123456789abcdef"


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(Random(length).choices(alphabet, k=length))


SECRETS = [
    ("token {}", "ghp_" + made_up(36)),
    ("postgres://app:{}@db.invalid/x", "fakepw991"),
    ("redis://:{}@h:6379/0", "s3cr3t"),
    ("mongodb+srv://u:{}@c.invalid/db", "p@ss/w0rd"),
    ("amqp://guest:{}@localhost", "hunter"),
    ("postgres://u:{}@h/db", "12345"),
    ("mysql://root:{}@h/db", "password123"),
    ("https://oauth2:{}@git.invalid/a.git", made_up(20)),
    ("OPENAI_API_KEY={}", "sk-proj-" + made_up(60)),
    ("key is {}.", "sk-ant-api03-" + made_up(80)),
    ("use {}", "xai-" + made_up(80)),
    ("aws_secret_access_key = {}", made_up(20) + "/+" + made_up(18)),
    ("id {}", "AKIA" + made_up(16, string.ascii_uppercase + "234567")),
    ("DB_PASSWORD={}", "hunter2"),
    ("| password | {} |", "S3cretPw9"),
    ("| db | `DB_PASSWORD` | `{}` |", "hunter2273"),
    ("| **Password** | {} |", "hunter2274"),
    ('password = "{}"', "correct horse battery"),
    ("password: {}", "swordfish"),
    ('{{"password": "{}", "a": 1}}', "tiger"),
    ("the password is {}", "Tr0ub4dor&3"),
    ("The staging password is {}.", "hunter22"),
    ("export API_TOKEN='{}'", made_up(40, HEX)),
    ("api_key: {}", made_up(32, HEX)),
    ("client_secret={}&grant=x", made_up(24)),
    ("curl -H 'Authorization: Bearer {}' x", made_up(32)),
    ("Authorization: Basic {}", "dXNlcjpwYXNzd29yZA=="),
    ("curl -H 'Cookie: theme=dark; _app_session={}' x", made_up(32)),
    ("X-Api-Key: {}", made_up(24)),
    ("mysql -u root -p{} db", "S3cret9"),
    ("mysql -p{} db", "S3cret9"),
    ("run --password {} now", "hunter2x"),
    ("--token={}", made_up(30)),
    ("Server=x;Password={};Uid=a", "Abc123!x"),
    ("AccountKey={};x=y", made_up(86) + "=="),
    ("<password>{}</password>", "abc12345"),
    ("jwt {}", "eyJ" + made_up(20) + ".eyJ" + made_up(40) + "." + made_up(43)),
    ("{}", "xoxb-1234567890-1234567890-" + made_up(24)),
    ("{}", "glpat-" + made_up(20)),
    ("{}", "AIza" + made_up(35)),
    ("{}", "sk_live_" + made_up(24)),
    ("{}", "hf_" + made_up(34)),
    ("//r.invalid/:_authToken={}", made_up(36)),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}\nabcd==\n-----END RSA PRIVATE KEY-----", made_up(64)),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n{}", made_up(70)),
    ('"private_key": "-----BEGIN PRIVATE KEY-----\\n{}\\n-----END PRIVATE KEY-----\\n"', made_up(64)),
    ("SECRET_KEY = '{}'", "django-insecure-a#b$c%d^e&f*g(h-i_j=k+l1234567"),
    ("https://x.invalid/a?access_token={}&b=1", made_up(30)),
    ("https://x.invalid/b?sv=1&sig={}", made_up(43) + "%3D"),
    ("https://x.invalid/b?X-Amz-Signature={}", made_up(64, HEX)),
    ("PGPASSWORD={} psql", "letmein"),
    ("machine h login bob password {}", "s3cretpw1"),
    ("Cookie: sessionid={}", made_up(32)),
    ("https://hooks.slack.com/services/T0000/B0000/{}", made_up(24)),
    ("SENTRY_DSN=https://{}@o1.ingest.invalid/1", made_up(32, HEX)),
    ("TWILIO_AUTH_TOKEN={}", made_up(32, HEX)),
    ("api_key={}", "123e4567-e89b-12d3-a456-426614174000"),
    ("JWT_SECRET={}", "supersecretvalue"),
    ("secret: {}", "mysupersecretvalue"),
    ("pw: {}", "Xk29!fjs"),
    ("passcode={}", "88213377"),
    ("SMTP_PASS={}", "qwertyui"),
    ("DB_PASSWORD={}", "my_password_1"),
    ("DB_PASSWORD={}", "supersecret"),
    ("ENCRYPTION_KEY={}", made_up(64, HEX)),
    ("my token is {}", made_up(32)),
    ("密钥{}可以", "ghp_" + made_up(36)),
    ("PRIVATE_KEY=0x{}", made_up(64, HEX)),
    ("password = {} # prod", "hunter2"),
    ("token: `{}`", made_up(24)),
    ("CREATE USER a WITH PASSWORD '{}';", "pa55word"),
    ("IDENTIFIED BY '{}'", "pa55word"),
    ("STRIPE_KEY={}", made_up(32)),
    ("{}", "github_pat_" + made_up(22) + "_" + made_up(59)),
    ("apiKey: '{}'", made_up(20)),
    ("password={}", "пароль123"),
    ("ENV API_KEY {}", made_up(32)),
    ("DB_PASSWORD={}", "Pa$$w0rd(1)"),
    ("password: {}", "Summer.2024"),
    ("JWT_SECRET={}", "s3cr3t"),
    ("sk-{}", made_up(48)),
    ("{}", "sk-" + made_up(10) + "_" + made_up(10) + "-" + made_up(26)),
    ("https://u:{}@example.com/x", "ex4mplePw"),
    ("password={}", "xExample991"),
]
NO_SECRETS = [
    'token = os.environ["CI_TOKEN"]',
    "The password field is optional",
    made_up(40, HEX),
    "123e4567-e89b-12d3-a456-426614174000",
    "password = get_password()",
    "password: str",
    "api_key = settings.API_KEY",
    "token = ${{ secrets.GITHUB_TOKEN }}",
    "PASSWORD=$DB_PASSWORD",
    "postgres://app:${PW}@db/x",
    "postgres://user:password@localhost/db",
    "git@github.com:a/b.git",
    "http://localhost:8080/@me",
    "ssh://git@host:2222/a",
    "The token is refreshed every 15 minutes",
    "max_tokens=4096",
    "token_ttl: 3600",
    "Set API_KEY=<your key>",
    "key=value",
    "cache key: user:123:profile",
    "The password is stored in 1Password",
    "password is hashed with argon2id",
    "Bearer authentication is required",
    "Use Bearer tokens",
    "sk-learn is not scikit-learn",
    "task-1234567890123456789012345",
    "ghp_ tokens are classic",
    "primary_key=True",
    'api_key_env = "OPENAI_API_KEY"',
    "secret = vault.read(path)",
    "password=None",
    "password = args.password",
    "const token = await getToken();",
    "commit key: " + made_up(40, HEX),
    "docker run -p 8080:80 x",
    "mkdir -p a/b",
    "mysql -p -u root",
    "tests pass: 42",
    "PWD=/home/a/b",
    "Password: at least 12 characters",
    "password_hash = bcrypt(pw)",
    "The secret is to cache aggressively",
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + made_up(43),
    "-----BEGIN PRIVATE KEY----- starts a PEM file",
    "sha256:" + made_up(64, HEX),
    "tokenizer=cl100k_base",
    "auth: oauth2",
    "Auth: Auth0",
    "password=user_input",
    "password = new_pw",
    "self.token = token",
    "secret: db-credentials",
    "secretName: tls-cert-2024",
    "The API key is rotated every 90 days",
    "token: string;",
    "if password == other:",
    "Token: ERC-20",
    "pass --force to overwrite",
    "key: ctrl+shift+p",
    "the token is base64url-encoded",
    "The password is case-sensitive",
    "Reset password: /account/reset",
    "password: required",
    'api_key = config["api_key"]',
    "credentials: 'include'",
    'credentials: "same-origin"',
    "The token was revoked in " + made_up(7, HEX),
    "The key is " + made_up(40, HEX),
    "token = process.env.GH_TOKEN",
    "password = form.cleaned_data.get('password')",
    "private_key = load_key(path)",
    "--password-stdin",
    "The password is `required`",
    "password: z.string().min(8)",
    "token_type=bearer",
    "password = pw",
    "connect(password=pw, user=u)",
    "password = hashed_pw",
    "password = raw",
    "TOKEN=github_actions_token",
    "Passwords: use argon2",
    "access_token = oauth2_response",
    'eos_token = "<|endoftext|>"',
    "design token: color-primary-500",
    "--token-file=/run/secrets/token",
    "the secret is in s3://bucket1/x",
]


@pytest.mark.parametrize(("context", "secret"), SECRETS, ids=[context for context, _ in SECRETS])
def test_a_secret_is_masked_once_and_its_kind_told(context, secret):
    masked, kinds = mask(context.format(secret))
    assert secret not in masked
    assert kinds and kinds_in([masked]) == tuple(kinds)
    assert mask(masked) == (masked, [])


@pytest.mark.parametrize(("name", "kind"), [("API_KEY", "api-key"), ("MY_TOKEN", "token"), ("APP_SECRET", "secret")])
def test_the_kind_of_a_secret_goes_by_its_name(name, kind):
    assert mask(f"{name}={made_up(32)}") == (f"{name}=[masked:{kind}]", [kind])


def test_the_text_around_a_secret_stays():
    text = f"Use ghp_{made_up(36)} with postgres://app:fakepw991@db.invalid/x, then password=hunter2; done"
    assert mask(text) == (
        "Use [masked:github-token] with postgres://app:[masked:password]@db.invalid/x, "
        "then password=[masked:password]; done",
        ["github-token", "password", "password"],
    )


@pytest.mark.parametrize("text", NO_SECRETS)
def test_what_only_names_or_resembles_a_secret_stays(text):
    assert mask(text) == (text, [])


@given(
    st.lists(st.sampled_from([*"=:'\" \nİ@/", "password", "TOKEN", "api_key", "a1b2c3d4e5", "://", "[masked:", "]"]))
)
def test_masking_twice_changes_nothing(parts):
    masked = mask("".join(parts))[0]
    assert mask(masked) == (masked, [])


def test_no_part_of_a_password_with_an_at_sign_and_a_slash_stays():
    assert mask("postgres://app:p@ss/w0rd@db/x")[0] == "postgres://app:[masked:password]@db/x"
    assert mask("https://u:s3cr3t@r.invalid/pkg@1.0")[0] == "https://u:[masked:password]@r.invalid/pkg@1.0"


@pytest.mark.parametrize(
    "text",
    [
        "echo $password | sha256sum | wc",
        "| password | varchar(255) |",
        "| Token | Meaning |",
        "| password | `CharField` |",
        "| password | PBKDF2-SHA256 |",
        "| Forgot password | v2-flow |",
        "| reset_password | `auth.views2` |",
    ],
)
def test_a_pipe_and_a_tables_heading_are_no_secrets(text):
    assert mask(text) == (text, [])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("login --password swordfish", "login --password [masked:password]"),
        ('the password is "swordfish"', 'the password is "[masked:password]"'),
        ("license_key = a1b2c3d4e5", "license_key = [masked:api-key]"),
        ("key = a1b2c3d4e5", "key = a1b2c3d4e5"),
    ],
)
def test_a_short_or_plain_value_is_a_secret_only_by_its_setting(text, masked):
    assert mask(text)[0] == masked
