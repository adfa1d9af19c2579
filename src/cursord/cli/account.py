"""`cursord login`, `logout`, `models` and `usage`."""

import sys
from collections.abc import Iterator

from cursord.api.arguments import Parser
from cursord.api.credentials import CREDENTIAL_VARIABLES, credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.exits import exit_code
from cursord.api.messages import Model, ModelList, UsageReport, UsageTotal, UsageWindow
from cursord.api.text import safe
from cursord.cli.figures import count, moment
from cursord.cli.login import LoginDialogue, mention_sdk_key, parse_without_echo
from cursord.cli.options import CHANNELS, LARGEST_LIMIT, session_to_show
from cursord.cli.terminal import one_line, print_json, styled, table, tell
from cursord.client import Client

BAR_WIDTH = 20
ROWS_SHOWN = 10  # Of each breakdown. --json has them all.


def login(argv: list[str]) -> int:
    from cursord.cli.setup.channel import sign_in

    parser = _parser("login", "Sign in to Cursor. With no option, by approving in a browser.")
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--api-key", action="store_true", help="read an API key from standard input")
    way.add_argument("--borrow", action="store_true", help="use the login of your own Cursor CLI or IDE, read-only")
    parser.add_argument("--channel", choices=CHANNELS, default="", help="sign in for this one, not for the default")
    arguments = parse_without_echo(parser, argv)
    dialogue = LoginDialogue(sys.stdin, sys.stderr if arguments.json else sys.stdout, arguments.channel)
    status = sign_in(dialogue, "key" if arguments.api_key else "borrow" if arguments.borrow else "browser")
    if status is None:
        message = "Not signed in. Run `cursord setup sdk`, or answer the notice with a `yes` on standard input."
        raise CursordError(Code.NOTICE_REQUIRED, message)
    if arguments.json:
        print_json(status)
    return 0


def logout(argv: list[str]) -> int:
    arguments = _parser("logout", "Forget the stored credential, and the consent to borrow one.").parse_args(argv)
    mention_sdk_key()
    status = Client().logout()
    if status.get("source") in CREDENTIAL_VARIABLES:
        tell(
            f"No login is stored now, but the daemon still has {status['source']}. Unset it and run `cursord restart`."
        )
    else:
        tell("Signed out.")
    if arguments.json:
        print_json(status)
    return 0


def models(argv: list[str]) -> int:
    parser = _parser("models", "List your account's models.")
    parser.add_argument("name", nargs="?", default="", help="show this model's variants")
    parser.add_argument("--all", action="store_true", help="include the models that the config hides")
    parser.add_argument("--refresh", action="store_true", help="wait for a fresh list")
    parser.add_argument("--channel", choices=CHANNELS, default="", help="list this one's, not the default's")
    arguments = parser.parse_args(argv)
    listing = Client().list_models(
        {
            "model": arguments.name,
            "hidden": arguments.all,
            "refresh": arguments.refresh,
            "channel": arguments.channel,
            "credentialDigest": credential_digest(),
        }
    )
    model = next(iter(listing.get("models", ())), None) if arguments.name else None
    if arguments.json:
        print_json(model or listing)
    else:
        print(_variant_table(model) if model else _model_table(listing))
    return 0


def usage(argv: list[str]) -> int:
    parser = _parser("usage", "Show your plan's allowances, and the tokens that went through this machine.")
    parser.add_argument("--days", type=int, default=30, metavar="N", help="how far back to count (default: 30)")
    parser.add_argument("--session", default="", metavar="NAME", help="count one session and its subagents")
    parser.add_argument("--local", action="store_true", help="leave the plan out, and send nothing to Cursor")
    arguments = parser.parse_args(argv)
    if not 1 <= arguments.days <= LARGEST_LIMIT:
        parser.error(f"--days must be from 1 to {LARGEST_LIMIT:,}")
    client = Client()
    if arguments.session:
        # Without this look-up, a mistyped name would seem to have cost nothing.
        arguments.session = session_to_show(client, arguments.session)["session"]
    report = client.get_usage(
        {
            "days": arguments.days,
            "session": arguments.session,
            "local": arguments.local,
            "credentialDigest": credential_digest(),
        }
    )
    if arguments.json:
        print_json(report)
    else:
        print("\n\n".join(usage_sections(report, arguments.days)))
    problems = [CursordError.from_json(problem) for problem in report.get("problems", ())]
    for problem in problems:
        tell(f"Some of the plan's figures are missing: {problem.message}", "yellow")
    return exit_code(problems[0].code) if problems and "windows" not in report else 0


def _parser(command: str, description: str) -> Parser:
    parser = Parser(f"cursord {command}", description=description)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _model_table(listing: ModelList) -> str:
    rows = [
        (
            model["name"] + " (hidden)" * model.get("hidden", False),
            " ".join(model.get("efforts", "-")),
            "yes" if model.get("fast") else "-",
            " ".join(model.get("contexts", ()))
            or count(model["contextWindow"]) + "?" * model.get("contextWindowGuessed", False),
            "?" if model.get("imagesGuessed") else "yes" if model.get("images") else "-",
            f"{price.get('input', 0):g} / {price.get('output', 0):g}" if (price := model.get("price")) else "unknown",
        )
        for model in listing.get("models", ())
    ]
    notes = (
        f"Prices: estimated dollars per million tokens, in / out, as of {listing['pricesAsOf']}. ? marks a guess.\n"
        f"Default: {listing['defaultModel']}. Choose with --model NAME@EFFORT@CONTEXT; `cursord models NAME` has more."
    )
    header = ("MODEL", "EFFORT", "FAST", "CONTEXT", "IMAGES", "PRICE")
    return f"{table(header, rows)}\n\n{styled(safe(notes), 'dim', sys.stdout)}"


def _variant_table(model: Model) -> str:
    aliases = f" (also: {', '.join(model['aliases'])})" if "aliases" in model else ""
    rows = []
    for variant in model.get("variants", ()):
        options = variant.get("options", {})
        marks = {"default": variant.get("isDefault"), "costs more": options.get("max") or options.get("fast")}
        rows.append((variant["id"], count(variant["contextWindow"]), ", ".join(filter(marks.get, marks))))
    return f"{one_line(model.get('displayName', model['name']) + aliases)}\n\n{table(('ID', 'CONTEXT', ''), rows)}"


def usage_sections(report: UsageReport, days: int) -> Iterator[str]:
    if "windows" in report:
        yield table(
            (f"{report.get('plan', 'Your')} plan", "", "USED", "", "RESETS"), map(_window_row, report["windows"])
        )
    elif "plan" in report:
        yield f"{one_line(report['plan'])} plan. Cursor gives no allowance figures for it."
    elif "planUnavailable" in report:
        yield one_line(report["planUnavailable"])
    period = "today" if days == 1 else f"in the last {days} days"
    if "byDay" not in report:
        yield f"No turns went through this machine {period}."
        return
    yield f"Through this machine {period}:"
    breakdowns = {
        "DAY": report["byDay"][::-1],
        "MODEL": report["byModel"],
        "HOST": report["byHost"],
        "SESSION": report["bySession"],
    }
    rows: list[tuple[str, ...]] = []
    for title, totals in breakdowns.items():  # One table, so that the columns line up.
        rows += [("",) * 7, (title, "RUNS", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", "COST")]
        rows += [_total_row(total, "(deleted)" if title == "SESSION" else "(unnamed)") for total in totals[:ROWS_SHOWN]]
        if len(totals) > ROWS_SHOWN:
            rows.append((f"and {len(totals) - ROWS_SHOWN} more", *[""] * 6))
    yield table(rows[1], rows[2:])
    notes = f"Costs are estimates at list prices of {report['pricesAsOf']}, not what your plan charges."
    if any(figure.endswith("+") for row in rows for figure in row[1:]):
        notes += "\n+ means at least: some Runs have no published price, or their tokens are not known."
    yield notes


def _window_row(window: UsageWindow) -> tuple[str, ...]:
    bar = used = money = ""
    if "percentUsed" in window:
        filled = round(min(max(window["percentUsed"], 0), 100) / 100 * BAR_WIDTH)
        bar = "█" * filled + "░" * (BAR_WIDTH - filled)
        used = f"{window['percentUsed']:3.0f}%"
    if "spentDollars" in window:
        limit = f" of ${window['limitDollars']:.2f}" if "limitDollars" in window else ", no limit"
        money = f"${window['spentDollars']:.2f}{limit}"
    return window["name"], bar, used, money, moment(window["resetsAt"]) if "resetsAt" in window else ""


def _total_row(total: UsageTotal, unnamed: str) -> tuple[str, ...]:
    unknown = total.get("unknownRuns", 0)
    tokens = (
        total.get("inputTokens", 0),
        total.get("outputTokens", 0),
        total.get("cacheReadTokens", 0),
        total.get("cacheWriteTokens", 0),
    )
    counts = ["unknown" if unknown and not each else count(each) + "+" * bool(unknown) for each in tokens]
    cost = "unknown"
    if "estimatedDollars" in total:
        dollars = total["estimatedDollars"]
        cost = f"${dollars:.{4 if 0 < dollars < 0.01 else 2}f}" + "+" * bool(unknown or total.get("unpricedRuns"))
    return total.get("key", unnamed), str(total["runs"]), *counts, cost
