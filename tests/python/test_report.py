"""Every figure of `report --json`, against one computed here from the CSV files and the manual."""

import csv
import json
import math
from collections import Counter, defaultdict

import pytest

RUN_COUNT = 50
SLEEPERS = "animals=[{code='sleep 999999', count=12}]"
RESETTLED = "events=[{tick=2500, kill=1}, {tick=4200, add={species='hunter', count=9}}]"
# Each is a preset, its ticks, the ticks between samples, the seasons, and more settings.
WORLDS = [
    ("mortal", 12_000, 500, 1, ["rules.mutation_rate=0.004"]),
    ("animals", 6_000, 250, 3, ["stall_after=1500"]),
    ("meadow", 6_000, 200, 2, ["events=[{tick=2100, kill=0.7}, {tick=3000, set={grow_every=900}}]"]),
    ("animals", 9_000, 300, 1, ["rules.mutation_rate=0.03", "animals=[{species='ram', count=9}]"]),
    ("mortal", 7_000, 400, 1, [RESETTLED]),
    ("mortal", 9_000, 100, 2, ["events=[{tick=3050, set={mortality=0.05}}]"]),
    ("animals", 9_000, 700, 2, ["stall_after=2000", SLEEPERS]),
    ("mortal", 7_000, 10, 1, ["rules.mutation_rate=0.003"]),
    ("cells", 300, 7, 2, ["start.density=0.1"]),
    ("cells", 900, 5, 1, ["start.density=0.1", "rules.grow_every=100000"]),
]
WIDTH, HEIGHT = 24, 16


def read_table(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def parse_number(text):
    return float(text) if text else None


def approx(expected):
    """The report has single precision."""
    if isinstance(expected, list):
        return [approx(value) for value in expected]
    return None if expected is None else pytest.approx(expected, rel=1e-5, abs=1e-6)


def format_percent(part, total):
    rounded = math.floor(100 * part / total + 0.5)
    if rounded == 0 and part > 0:
        return "under 1%"
    return "over 99%" if rounded == 100 and part < total else f"{rounded}%"


def assert_fractions(actual, expected_counts):
    expected = {name: count for name, count in expected_counts.items() if count}
    assert {row["name"]: row["count"] for row in actual} == expected
    assert [row["share"] for row in actual] == approx(
        sorted((count / sum(expected.values()) for count in expected.values()), reverse=True)
    )


class SeasonTables:
    """The rows of one season."""

    def __init__(self, directory, season):
        def select_rows(name):
            return [row for row in read_table(directory / f"{name}.csv") if row["season"] == str(season)]

        self.stats = {int(row["tick"]): row for row in select_rows("stats")}
        self.ticks = list(self.stats)
        self.events = select_rows("events")
        self.abundance = select_rows("abundance")
        self.clades = select_rows("clades")
        self.episodes = {int(row["id"]): row for row in select_rows("phylogeny")}
        [self.end] = select_rows("seasons")

    def get_population(self, tick):
        return int(self.stats[tick]["population"])

    def sum_column(self, column, after=-1, until=math.inf):
        return sum(int(row[column]) for tick, row in self.stats.items() if after < tick <= until)

    def list_ancestors(self, episode):
        parent = self.episodes[episode]["ancestor_list"].strip("[]")
        return [] if parent == "none" else [int(parent), *self.list_ancestors(int(parent))]

    def find_leader_key(self, event):
        """The episode of a `leader` row, or else the name of a species that is not in the phylogeny."""
        for episode, row in self.episodes.items():
            lifetime = (float(row["origin_time"]), float(row["destruction_time"]))
            if row["info"] == event["species"] and lifetime[0] <= int(event["tick"]) < lifetime[1]:
                return episode
        return event["species"]

    def list_leader_periods(self):
        """A lead ends at the next `leader` row, or when the leader or the world dies."""
        rows = [row for row in self.events if row["event"] == "leader"]
        periods = []
        for index, row in enumerate(rows):
            start, key = int(row["tick"]), self.find_leader_key(row)
            deaths = [
                int(event["tick"])
                for event in self.events
                if event["event"] in ("extinct", "removed") and event["episode"] == str(key)
            ]
            deaths += [tick for tick in self.ticks if tick > start and self.get_population(tick) == 0]
            end = min([self.ticks[-1], *deaths, *(int(later["tick"]) for later in rows[index + 1 :])])
            periods.append({"key": key, "from": start, "to": end, "died": end in deaths})
        return periods


def check_totals(season, tables):
    first, last = tables.ticks[0], tables.ticks[-1]
    last_row = tables.stats[last]
    assert season["seed"] == tables.end["seed"]
    assert season["population"] == int(last_row["population"]) == int(tables.end["population"])
    assert season["species"] == parse_number(last_row.get("species"))
    assert season["generation"] == parse_number(last_row.get("generation"))
    assert season["births"] == tables.sum_column("births")
    causes = [column for column in last_row if column.startswith("deaths_")]
    assert_fractions(season["deaths"], {cause[7:]: tables.sum_column(cause) for cause in causes})
    assert season["max_sample_interval"] == max(
        b - a for a, b in zip(tables.ticks, tables.ticks[1:], strict=False)
    )
    assert [(action["tick"], action["text"]) for action in season["actions"]] == [
        (int(row["tick"]), row["detail"]) for row in tables.events if row["detail"]
    ]
    assert (season["caveats"], season["strays"]) == ([], 0)

    sentence = season["story"][0]
    assert sentence.startswith(f"In {last - first:,} ticks, {tables.get_population(first):,} ")
    assert f"became {season['population'] or 'none'}" in sentence
    fullest = max(tables.ticks, key=tables.get_population)
    if tables.get_population(fullest) > max(tables.get_population(first), season["population"]):
        assert sentence.endswith(f"after reaching {tables.get_population(fullest):,} at tick {fullest:,}.")
    if tables.end["reason"]:
        assert season["setback"]["fate"] == ("stalled" if season["population"] else "died_out")
        assert tables.end["explanation"] in season["setback"]["explanation"]
    else:
        assert season["setback"] is None


def check_charts(season, tables):
    ticks = season["ticks"]
    assert (ticks[0], ticks[-1]) == (tables.ticks[0], tables.ticks[-1])
    assert ticks == tables.ticks or len(tables.ticks) > 300
    measures = {
        ("Population", "alive"): lambda row: int(row["population"]),
        ("Diversity", "species"): lambda row: int(row["species"]),
        ("Diversity", "effective species"): lambda row: (
            math.exp(float(row["diversity"])) if row["diversity"] else None
        ),
        ("Maturity", "mature"): lambda row: (
            100 * int(row["mature"]) / int(row["population"]) if row["population"] != "0" else None
        ),
        ("Food", "mean"): lambda row: int(row["food"]) / (WIDTH * HEIGHT),
        ("Generation", "mean"): lambda row: parse_number(row["generation"]),
        ("Genome length", "mean"): lambda row: parse_number(row["genome_length"]),
    }
    window = math.ceil(len(ticks) / 40)
    for chart in season["charts"]:
        for series in chart["series"]:
            if chart["title"] == "Deaths by cause":
                spans = [(ticks[max(index - window, 0)], tick) for index, tick in enumerate(ticks)]
                column = f"deaths_{series['name']}"
                expected = [
                    1000 * tables.sum_column(column, a, b) / (b - a) if b > a else None for a, b in spans
                ]
            else:
                expected = [measures[chart["title"], series["name"]](tables.stats[tick]) for tick in ticks]
            assert series["values"] == approx(expected), (chart["title"], series["name"])


def check_leaders(season, tables):
    periods = tables.list_leader_periods()
    total_ticks = tables.ticks[-1] - tables.ticks[0]
    durations = Counter()
    for period in periods:
        durations[period["key"]] += period["to"] - period["from"]
    last_leader = periods[-1]["key"]
    names = {leader["episode"] or leader["name"]: leader["name"] for leader in season["leaders"]}
    assert last_leader in names
    assert season["last_leader"] == (last_leader if last_leader in tables.episodes else None)
    assert len(names) == min(len(durations), 9)
    others = sorted((ticks for episode, ticks in durations.items() if episode != last_leader), reverse=True)
    assert (
        sorted((durations[episode] for episode in names if episode != last_leader), reverse=True)
        == others[:8]
    )

    counts = defaultdict(dict)
    for row in tables.abundance:
        counts[int(row["episode"])][int(row["tick"])] = int(row["population"])
    for row in tables.events:
        if row["event"] == "leader":
            counts[tables.find_leader_key(row)][int(row["tick"])] = int(row["count"])
    for leader in season["leaders"]:
        episode = leader["episode"] or leader["name"]
        index = [period["key"] for period in periods].index(episode)
        assert leader["tick"] == periods[index]["from"]
        assert leader["share_of_time"] == approx(durations[episode] / total_ticks)
        shares = [count / tables.get_population(tick) for tick, count in counts[episode].items()]
        assert leader["greatest_share"] == approx(max(shares))
        if index == 0 or periods[index - 1]["died"]:
            assert leader["displaced"] is None
        else:
            assert leader["displaced"] == names.get(periods[index - 1]["key"], leader["displaced"] or "?")
    assert [
        (reign["episode"] or reign["name"], reign["from"], reign["to"]) for reign in season["plot"]["reigns"]
    ] == [
        (period["key"], period["from"], period["to"])
        for period in periods
        if period["to"] - period["from"] > total_ticks // 600
    ]

    story = " ".join(season["story"])
    if len(durations) == 1:
        assert (
            f"{names[last_leader]} is the only leader on record, from tick {periods[0]['from']:,}." in story
        )
    else:
        [(longest, ticks)] = durations.most_common(1)
        species = {row["species"] for row in tables.events if row["event"] == "leader"}
        assert f"Of the {len(species)} species" in story
        assert f"{names[longest]} led longest, for {format_percent(ticks, total_ticks)} of the time." in story
    if season["population"]:
        assert [row["species"] for row in tables.events if row["event"] == "leader"][-1] == tables.end[
            "leader"
        ]
        assert f"At the end {names[last_leader]}" in story
        # A leader that is too small for the phylogeny is counted only when it takes the lead.
        last_counts = {episode: by_tick.get(tables.ticks[-1], 0) for episode, by_tick in counts.items()}
        if last_counts[last_leader]:
            assert last_counts[last_leader] == max(last_counts.values())
            assert story.endswith(
                f"{format_percent(last_counts[last_leader], season['population'])} of the animals."
            )
        else:
            assert last_leader not in tables.episodes and story.endswith("leads.")
    else:
        assert "At the end" not in story


def get_band_heights(band, ticks):
    heights = [upper - lower for lower, upper in zip(band["lower"], band["upper"], strict=True)]
    return defaultdict(int, zip(ticks[band["first"] :], heights, strict=False))


def check_muller_plot(season, tables):
    """A band is as high as the share of its episode and all of its descendants."""
    plot = season["plot"]
    counts = defaultdict(Counter)
    for row in tables.clades:
        episode = int(row["episode"]) if row["episode"] else None
        for ancestor in [episode, *(tables.list_ancestors(episode) if episode else [])]:
            counts[int(row["tick"])][ancestor] += int(row["population"])
    # The points between the first and the last pool several samples in a long run.
    unpooled_ticks = tables.ticks if len(tables.ticks) <= 302 else [tables.ticks[0], tables.ticks[-1]]
    heights = {band["episode"]: get_band_heights(band, plot["ticks"]) for band in plot["bands"]}
    for tick in unpooled_ticks:
        total = tables.get_population(tick)
        for episode, by_tick in heights.items():
            assert by_tick[tick] == pytest.approx(1000 * counts[tick][episode] / max(total, 1), abs=1)
        roots = [episode for episode in heights if episode is None or not tables.list_ancestors(episode)]
        assert sum(counts[tick][root] for root in roots) == total
    for pin in plot["pins"]:
        [band] = [band for band in plot["bands"] if band["episode"] == pin["episode"]]
        index = plot["ticks"].index(pin["tick"]) - band["first"]
        assert band["lower"][index] <= pin["height"] <= band["upper"][index]


def check_maturity_plot(season, tables):
    ticks = season["plot"]["ticks"]
    scale = 960 / max(map(tables.get_population, ticks))
    for band, column in zip(season["plot"]["bands"], ["population", "mature"], strict=True):
        expected = [scale * int(tables.stats[tick][column]) for tick in ticks]
        assert list(get_band_heights(band, ticks).values()) == pytest.approx(expected, abs=2)
    if season["population"]:
        mature = format_percent(int(tables.stats[ticks[-1]]["mature"]), season["population"])
        assert season["story"][1] == f"Of the living, {mature} are mature."
    assert (season["leaders"], season["last_leader"], season["tree"]) == ([], None, [])


def check_tree(season, tables):
    shown = [row["episode"] for row in season["tree"]]
    assert max(tables.episodes, key=lambda episode: int(tables.episodes[episode]["peak"])) in shown
    for row, portrait in zip(season["tree"], season["portraits"], strict=True):
        expected = tables.episodes[row["episode"]]
        ancestors = tables.list_ancestors(row["episode"])
        assert row["parent"] == next((ancestor for ancestor in ancestors if ancestor in shown), None)
        assert (row["began"], row["peak"]) == (int(expected["origin_time"]), int(expected["peak"]))
        assert row["ended"] == (int(expected["destruction_time"]) if expected["population"] == "0" else None)
        assert row["name"] == expected["info" if ancestors else "family"]
        assert [str(portrait[key]) for key in ("family", "depth", "animals")] == [
            expected[key] for key in ("family", "depth", "animals")
        ]
        assert sum(line["change"] != "removed" for line in portrait["code"]) == int(expected["genome_length"])
        leaders = [leader["episode"] for leader in season["leaders"]]
        step_count = next((index + 1 for index, it in enumerate(ancestors) if it in leaders), len(ancestors))
        assert sum(step["steps"] for step in portrait["descent"]) == step_count
        for step, episode in zip(reversed(portrait["descent"]), [row["episode"], *ancestors], strict=False):
            expected = tables.episodes[episode]
            assert (step["tick"], step["peak"]) == (int(expected["origin_time"]), int(expected["peak"]))


def describe_ending(row):
    if not row["reason"]:
        return "ran its course"
    return f"{'died out' if row['population'] == '0' else 'stalled'}: {row['reason'].replace('_', ' ')}"


def check_overview(overview, rows):
    for line, row in zip(overview["seasons"], rows, strict=True):
        assert [line[key] for key in ("number", "ticks", "population", "generation")] == [
            parse_number(row[key]) for key in ("season", "ticks", "population", "generation")
        ]
        assert (line["leader"] or "", line["family"] or "") == (row["leader"], row["family"])
        assert line["ending"] == describe_ending(row)
        assert row["explanation"] in (line["explanation"] or "")
    assert_fractions(overview["endings"], Counter(map(describe_ending, rows)))
    assert_fractions(overview["families"], Counter(row["family"] for row in rows if row["family"]))
    assert (
        overview["story"][0]
        == f"{len(rows)} seasons ran for {sum(int(row['ticks']) for row in rows):,} ticks in all."
    )


def test_every_figure_of_fifty_runs_equals_the_records(refugium, tmp_path):
    endings = set()
    for seed in range(RUN_COUNT):
        preset, ticks, every, season_count, settings = WORLDS[seed % len(WORLDS)]
        flags = [f"--set={setting}" for setting in [f"width={WIDTH}", f"height={HEIGHT}", *settings]]
        flags += [f"--seasons={season_count}"] * (season_count > 1)
        directory = tmp_path / f"run{seed}"
        refugium(
            "run",
            preset,
            "--bank=none",
            f"--seed={seed}",
            f"--ticks={ticks}",
            f"--every={every}",
            *flags,
            "--out",
            directory,
        )
        report = json.loads(refugium("report", directory, "--json"))
        print("seed", seed)

        rows = read_table(directory / "seasons.csv")
        endings.update(describe_ending(row).split(":")[0] for row in rows)
        assert (report["width"], report["height"], report["unfinished"]) == (WIDTH, HEIGHT, False)
        assert [season["number"] for season in report["seasons"]] == list(range(1, season_count + 1))
        if season_count > 1:
            check_overview(report["night"], rows)
        for season in report["seasons"]:
            tables = SeasonTables(directory, season["number"])
            checks = (
                [check_maturity_plot] if preset == "cells" else [check_leaders, check_muller_plot, check_tree]
            )
            for check in [check_totals, check_charts, *checks]:
                check(season, tables)
    assert endings == {"ran its course", "died out", "stalled"}


def assert_estimate(estimate, values):
    values = [value for value in values if value is not None]
    if values:
        assert (estimate["runs"], estimate["mean"]) == (len(values), approx(sum(values) / len(values)))
    else:
        assert estimate is None


def test_every_mean_of_a_sweep_has_its_own_run_count(refugium, tmp_path):
    (tmp_path / "sweep.toml").write_text(
        "scenario = 'animals'\nticks = 3000\nreplicates = 8\nsample_every = 100\n"
        "set = { width = 12, height = 12, stall_after = 1000, animals = [{ code = 'sleep 999999' }] }\n"
        "vary.rules.mortality = [0, 0.0003, 0.1]"
    )
    refugium("sweep", "sweep.toml", "--out", "out")
    report = json.loads(refugium("report", "out", "--json"))
    results, series = (read_table(tmp_path / "out" / name) for name in ("results.csv", "series.csv"))
    [effect] = report["effects"]
    assert effect["run_counts"] == [[8, 8, 8]]
    assert_fractions(report["endings"], Counter(map(describe_ending, results)))

    outcomes = {outcome["column"]: outcome["estimates"][0] for outcome in effect["outcomes"]}
    assert 0 < outcomes["genome_length"][1]["runs"] < 8
    assert {"died_out", "stalled", "population"} <= outcomes.keys()
    for column, estimates in outcomes.items():
        for value, estimate in zip(effect["values"], estimates, strict=True):
            rows = [row for row in results if row["rules.mortality"] == value]
            assert_estimate(
                estimate,
                [parse_number(row[column]) if column in row else row["fate"] == column for row in rows],
            )
    for course in effect["over_time"][0]["courses"]:
        for curve in course["curves"]:
            assert curve["ticks"] == list(range(0, 3001, 100))
            rows = [row for row in series if row["rules.mortality"] == curve["value"]]
            for tick in curve["ticks"]:
                values = [parse_number(row[course["column"]]) for row in rows if row["tick"] == str(tick)]
                assert_estimate(dict(curve["points"]).get(tick), values)
