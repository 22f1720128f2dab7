"""A patient and its visit in a referring vet's words."""

from datetime import date

from painscope.core.change import Outcome, Quantity
from painscope.core.language import tr
from painscope.editing.progress import Progress
from painscope.editing.vet_finding import LIMBS, finding_words
from painscope.editing.visits import VisitRecord
from painscope.findings.gait.change import length_unit
from painscope.records.clinical import Details
from painscope.reports.charts import gait_answer
from painscope.reports.progress import TREATMENT_KINDS, day_in_words


def age_words(born: str, day: date) -> str:
    birth = date.fromisoformat(born)
    months = 12 * (day.year - birth.year) + day.month - birth.month - (day.day < birth.day)
    return tr("{years} y {months} m").format(years=months // 12, months=months % 12) if months >= 0 else ""


def patient_facts(details: Details, day: date) -> dict[str, str]:
    """Those that are known, by title. The age is that on this day."""
    facts = {
        tr("Breed"): details.breed,
        tr("Age"): details.born and age_words(details.born, day),
        tr("Sex"): details.sex,
        tr("Weight"): tr("{weight:g} kg").format(weight=details.weight_kg) if details.weight_kg else "",
        tr("ID"): details.number,
        tr("Owner"): details.owner,
    }
    return {title: text for title, text in facts.items() if text}


def treatment_lines(record: VisitRecord) -> list[str]:
    """All that was given since the visit before, or that goes on."""
    visit, since = record.visit, (record.earlier or record).visit.date
    lines = [f"{TREATMENT_KINDS['medication']}: {visit.medication}"] * bool(visit.medication)
    for one in record.file.treatments:
        if one.began <= visit.date and (not one.ended or one.ended >= since):
            span = tr("{began} to {ended}") if one.ended else tr("since {began}")
            lines.append(
                f"{TREATMENT_KINDS[one.kind]}: {one.name} ({span.format(began=one.began, ended=one.ended)})"
            )
    return lines


def smallest_limp_words(record: VisitRecord) -> str:
    scale, unit, digits = length_unit(record.file.details.back_mm)
    sizes = {
        part: Quantity(part, "", unit, digits).in_words(scale * least) if least else tr("not measured")
        for part, least in record.gait.smallest_limp.items()
    }
    return tr("Smallest limp that would be sure to show: head nod {head}, hip hike {pelvis}.").format(**sizes)


def our_answer(record: VisitRecord) -> str:
    return gait_answer(record.gait, record.labelled_in_pain)[1] if record.results else tr("No video")


def progress_headline(earlier: VisitRecord | None, later: VisitRecord, progress: Progress) -> str:
    """Such as "Left hind: better since 3 Aug"."""
    now = finding_words(later.visit) or our_answer(later)
    if not earlier or progress.outcome is Outcome.NOT_COMPARED:
        return now
    said = [one.visit.limb if progress.by_vet else one.gait.uneven_limb for one in (later, earlier)]
    limb = next((LIMBS[one][1] for one in said if one in LIMBS), "")
    outcome = tr("another limb") if progress.outcome is Outcome.OTHER_LIMB else progress.outcome.words.lower()
    since = day_in_words(
        date.fromisoformat(earlier.visit.date), earlier.visit.date[:4] != later.visit.date[:4]
    )
    words = ": ".join(filter(None, (limb, tr("{outcome} since {day}").format(outcome=outcome, day=since))))
    return words[:1].upper() + words[1:]


def report_name(patient: str, day: str, suffix: str) -> str:
    return f"{patient[:60]} {day}.{suffix}"
