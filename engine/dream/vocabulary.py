"""The English words that dream knows. Any other word counts as a name, which is the safe side."""

# Words that say nothing by themselves.
FILLER = """a an the is are am be been being do does did has have had we our us i my me you your it its this that these
those there here that's it's we're we've i'm let's of in on at for with via as to into through and also too so because
since which who where just please ok okay now very really anything"""

# Words that a paraphrase brings or loses without changing a fact.
PLAIN = """use using used run ran running execute need require must should shall will always every each prefer
preferred choose chose chosen decide decided decision agree agreed convention note remember project repo repository
codebase team tool command suite framework set currently handle perform happen"""

# In a denial these are not plain: "not always" and "not required" are far from "never".
SOFTENING = "always every each all both need require have prefer decide agree"

# Words that a fact keeps, but that do not tell what it is about.
COMMON = """make made get got go goes went take keep kept from when whenever pick settle rule fact code library service
setting value number version call called name named live located found done work way thing current was were
manage new upgrade update switch move change by then they them their but although though whereas otherwise"""

# Each of these denies the clause that it stands in.
DENYING = """not no never none nothing nor neither cannot dont nicht nie kein keine ne pas jamais nunca não non не нет
никогда нельзя 不 别 勿 没 禁 無 无 안 않 금"""

# These deny too, but each in a way of its own, so that "never skip" is neither "never" nor "skip".
SHUNNING = "avoid stop without disable forbid forbidden ban deprecated obsolete skip except"

# Each of these begins a clause that a denial before it does not reach.
TURNING = "but because so since although though whereas otherwise if unless when whenever until"

# Each of these belongs with the name after it, wherever the two stand.
BINDING = "before after over than from by only if unless when until without except above below under < > <= >= -> →"

# Around these, the order of names is part of the fact.
ORDERING = (
    "before after over than instead not from into then until replace replaces replaced above below < > -> → = <= >="
)

# A sentence that begins with one of these leans on the sentence before it.
LEANING = """it its it's this that that's these those they there then but however except unless only otherwise
actually not no instead or"""

# With one of these, a longer sentence no longer says what a part of it says.
QUALIFYING = """all if unless when whenever until only but or ? maybe perhaps might may could would consider try tried
propose suggest plan formerly previously was were longer rarely seldom sometimes optional temporary off false bad
broken break fail dangerous unsafe risky discourage prohibit unsupported remove drop retire
staging production prod dev local locally windows macos linux legacy old nobody few some most least max min hardly
claim say said think suspect want hope wish can"""

# Each of these says where a fact holds: "Postgres in staging" and "MySQL in production" are both true.
SCOPING = "in on at for"

# With one of these, a text may take back what it said before.
RETRACTING = "kidding joke scratch revert retract correction mistake wrong reject abandon nevermind"

# What a newer item may add to an old fact while it corrects its value.
CHANGING = "upgrade downgrade update switch move migrate change bump raise lower increase reduce from was were new"

# Words of which progress reports and pleasantries are made.
CHATTER = """test pass passed fail build lint green done fix fixed work works look good great fine thank thanks hello hi
yes sure commit push merge finish finished complete ready again change code continue next step everything"""

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve twenty thirty hundred once twice"

# The headings that loose notes are filed under with no model, each with the words that call for it.
TOPICS = {
    "Testing": "test pytest jest vitest rspec junit playwright cypress coverage fixture mock flaky e2e",
    "Database": "database db sql sqlite postgres postgresql mysql mongodb redis migration migrate alembic schema",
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
HEADINGS = """access app application architecture auth authentication automation backend backup bug cache checks cli
client coding concurrency configuration config container contributing control data debugging design development devops
docs editor environment error faq feature findings fixes formatting general gotchas guidelines handling hosting infra
infrastructure integration issues jobs known language layout learnings lessons libraries limits linting logging
maintenance management messaging migrations misc miscellaneous naming networking observability operations ops other
overview ownership package people performance persistence pitfalls platform policy ports practices process quality
queue release reliability review rules runtime schedule scripts server services settings setup source stack standards
storage structure system tech timeouts tips toolchain troubleshooting version workflow"""
