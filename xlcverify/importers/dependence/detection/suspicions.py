"""From findings to suspicions, each with an option that has been tried on the model."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from xlcverify.importers.dependence.data import Data
from xlcverify.importers.dependence.declarations import Declarations
from xlcverify.importers.dependence.declaring import declared, is_declared
from xlcverify.importers.dependence.detection import ties
from xlcverify.importers.dependence.detection.formulas import computed_columns
from xlcverify.importers.dependence.detection.survey import Finding, survey_of
from xlcverify.model.classifier import Model
from xlcverify.model.dependence import Suspicion
from xlcverify.support.errors import ImportNotice, InputError

MAX_FINDINGS = 50
_SHOWN = 5
_NO_OPTION = "exclusions for what cannot occur"


def _findings(model: Model, data: Data) -> list[Finding]:
    """A pair of columns gets only the first finding that explains it."""
    columns = survey_of(model, data)
    groups = list(ties.dummies(columns))
    findings = computed_columns(columns)
    derived = {finding.columns[-1] for finding in findings}
    given = [column for column in columns if column.name not in derived]
    linked = [set(link.columns) for link in model.dependence.links]
    findings = [own for own in findings if not is_declared(model, own.columns)]
    absent = {frozenset(own.columns): own for own in ties.absences(model, given)}
    for finding in (*groups, *ties.functions(given), *absent.values()):
        pair = frozenset(finding.columns)
        explained = (*linked, *(set(earlier.columns) for earlier in findings))
        if any(tie >= pair for tie in explained) or not derived.isdisjoint(pair):
            continue
        if finding.exclusions or not is_declared(model, finding.columns):
            exclusions = absent[pair].exclusions if pair in absent else ()
            findings.append(finding._replace(exclusions=exclusions))
        if len(findings) >= MAX_FINDINGS:
            break
    return findings[:MAX_FINDINGS]


def _connected(findings: Sequence[Finding]) -> list[list[Finding]]:
    groups: list[list[Finding]] = []
    for finding in findings:
        sharing = [
            group
            for group in groups
            if any(set(own.columns) & set(finding.columns) for own in group)
        ]
        groups = [group for group in groups if group not in sharing]
        groups.append([*(own for group in sharing for own in group), finding])
    return groups


def _ways(group: Sequence[Finding]) -> Iterator[list[Declarations]]:
    """Each has an option for each finding. A column cannot be both linked and in an exclusion."""
    columns = tuple(dict.fromkeys(name for finding in group for name in finding.columns))
    by_link = [Declarations(links=(columns,))] * len(group)
    if not all(finding.exclusions for finding in group):
        yield by_link
        return
    by_exclusions = [Declarations(exclude=finding.exclusions) for finding in group]
    if any(finding.noisy for finding in group):
        yield from (by_exclusions, by_link)
    else:
        yield from (by_link, by_exclusions)


def _together(options: Sequence[Declarations]) -> Declarations:
    whole = Declarations()
    for option in options:
        if not any(link in whole.links for link in option.links):
            whole |= option
    return whole


def _options(model: Model, findings: Sequence[Finding], data: Data) -> dict[int, Declarations]:
    """By the place of the finding. Each is tried on top of those before it, so they work together."""
    options: dict[int, Declarations] = {}

    def works(option: Declarations) -> bool:
        nonlocal model
        try:
            with warnings.catch_warnings(action="ignore", category=ImportNotice):
                model = declared(model, option, data)
        except InputError:
            return False
        return True

    for place, finding in enumerate(findings):
        if finding.formula is not None and works(finding.formula):
            options[place] = finding.formula
    for group in _connected([own for place, own in enumerate(findings) if place not in options]):
        if way := next((way for way in _ways(group) if works(_together(way))), None):
            options |= dict(zip(map(findings.index, group), way, strict=True))
    return options


def _notice(findings: Sequence[Finding], to_paste: str, without_option: int) -> str:
    listed = [finding.words for finding in findings[:_SHOWN]]
    if len(findings) > _SHOWN:
        listed.append(f"and {len(findings) - _SHOWN} more, which 'show' lists")
    text = (
        "some columns seem to depend on each other, so a suggested change may not be possible: "
        f"{'; '.join(listed)}."
    )
    if without_option:
        text += f" For {without_option} of these no option was found; write {_NO_OPTION}."
    return f"{text} If they do, import with {to_paste}" if to_paste else text


def with_suspicions(
    model: Model, data: Data, given: Declarations, spell: Callable[[Declarations], str]
) -> Model:
    """The option in the warning has the ``given`` declarations too, so that it can take their place."""
    findings = _findings(model, data)
    if not findings and not model.dependence.suspected:
        return model
    model = replace(model, dependence=replace(model.dependence, suspected=()))
    options = _options(model, findings, data)
    if findings:
        to_paste = spell(given | _together(list(options.values()))) if options else ""
        notice = _notice(findings, to_paste, len(findings) - len(options))
        warnings.warn(notice, ImportNotice, stacklevel=2)
    suspected = tuple(
        Suspicion(own.columns, own.words, spell(options[place]) if place in options else _NO_OPTION)
        for place, own in enumerate(findings)
    )
    return replace(model, dependence=replace(model.dependence, suspected=suspected))
