"""The English words that dream knows. Any other word counts as a name, which is the safe side."""

# Words that say nothing by themselves.
FILLER = """a an the is are am be been being do does did has have had we our us i my me you your it its they their them
this that these those there here that's it's we're we've i'm let's of in on at by for with via as and also too so then
which who where just please ok okay now very really"""

# Words that a paraphrase brings or loses without changing a fact.
PLAIN = """use using used run ran running execute make made get got go goes went take keep kept need require must
should shall will always to from into through because since when whenever every each all both prefer preferred choose
chose chosen decide decided decision agree agreed pick settle convention rule note remember fact project repo repository
codebase code team tool command suite framework library service setting set value number version call called name named
live located found done work way thing instead rather than currently current was were handle manage perform new
upgrade update switch move change"""

# A clause that holds one of these denies what it names.
DENYING = """not no never none nothing nor neither cannot dont avoid avoids stop stopped without disable disabled
forbid forbidden ban banned deprecated obsolete skip except nicht nie kein keine ne pas jamais nunca não non не нет
никогда нельзя 不 别 勿 没 禁 無 无 안 않 금"""

# Each of these begins a clause that a denial before it does not reach.
TURNING = "but because so since although though whereas otherwise"

# Around these, the order of names is part of the fact.
ORDERING = (
    "before after over than instead not from into then until replace replaces replaced above below < > -> → = <= >="
)

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve twenty thirty hundred once twice"

# The headings that loose notes are filed under with no model, each with the words that call for it.
TOPICS = {
    "Testing": "test pytest jest vitest rspec junit playwright cypress coverage fixture mock flaky e2e",
    "Database": "database db sql sqlite postgres postgresql mysql mariadb mongodb redis migration migrate alembic schema",
    "Deployment": "deploy release rollback staging production kubernetes k8s helm terraform ansible docker canary",
    "CI": "ci jenkins pipeline circleci buildkite runner",
    "Build": "build compile compiler makefile cmake gradle maven bazel webpack vite bundle",
    "Dependencies": "dependency npm pnpm yarn pip uv poetry cargo lockfile install",
    "Code style": "style lint linter format formatter ruff eslint prettier mypy indent tabs naming docstring",
    "Git": "git commit branch rebase merge squash pr github gitlab",
    "API": "api endpoint http grpc graphql webhook pagination",
    "Security": "security auth authentication oauth password secret credential permission tls vault",
    "Frontend": "frontend ui css react vue svelte tailwind browser",
    "Monitoring": "monitoring logging metrics alert grafana prometheus sentry",
    "Documentation": "documentation docs readme changelog",
}

# More words that a heading may use although its notes do not.
HEADINGS = """architecture backend configuration config data debugging design development environment general
infrastructure misc networking operations ops other overview people performance practices preferences process setup
stack storage system workflow"""
