"""The whole job, with everything that can be refused checked before any code runs."""

from datetime import datetime
from pathlib import Path
from tempfile import TemporaryFile

from teachkit.classroom.assignment import read_key
from teachkit.classroom.content import CourseError
from teachkit.classroom.grading.assessed import class_of, find_owners, flag_copies
from teachkit.classroom.grading.class_list import read_class_list
from teachkit.classroom.grading.learners import from_the_list
from teachkit.classroom.grading.marks import mark_all
from teachkit.classroom.grading.reports import write_reports
from teachkit.classroom.grading.results import Mark, Results, choose_versions
from teachkit.classroom.grading.runner import Runner
from teachkit.classroom.grading.sandbox import Sandbox
from teachkit.classroom.grading.submissions import find_submissions
from teachkit.classroom.grading.tasks import CASE_STUDY
from teachkit.classroom.grading.workbook import WrittenMarks


def totals(out: Path) -> tuple[Results, list[int]]:
    """Write every report from the stored results and the instructor's marks.

    Also returns the rows of the workbook whose marks belong to no answer.
    """
    results = Results.load(out)
    unused_rows = WrittenMarks(out).apply_to(results.marks)
    write_reports(results, unused_rows, out)
    return results, unused_rows


def grade(
    source: Path,
    out: Path,
    *,
    trust: bool,
    overwrite: bool,
    seconds: float,
    class_list: Path | None = None,
    due: datetime | None = None,
    key: Path | None = None,
) -> None:
    """Run and judge the submissions, and store the results for `totals`."""
    if out.is_relative_to(source):
        raise CourseError(f"Choose an output folder outside {source}, which is never changed.")
    if (out / "grades.csv").exists() and not overwrite:
        raise CourseError(
            f"{out / 'grades.csv'} exists. Choose another folder, or pass --overwrite, "
            "which keeps the marks that you have entered."
        )
    Sandbox(trust).require_working()
    WrittenMarks(out)  # so that a slip in the workbook is refused before the long run
    studies = read_key(key)["learners"] if key else []
    listed = read_class_list(class_list) if class_list else class_of(studies)
    submissions, other_files = find_submissions(source, listed, due)
    find_owners(submissions, studies, listed)
    out.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=out).close()

    private = (source, out, *filter(None, [class_list, key]))
    marks = mark_all(submissions, Runner(Sandbox(trust, private), seconds))
    flag_copies([mark for mark in marks if mark.lab == CASE_STUDY and mark.checked], studies)
    choose_versions(marks)
    for mark in marks:
        if listed and not mark.learner.row:
            mark.remarks.append("No one row of the class list has this name or id.")
    present = {mark.learner.row for mark in marks}
    marks += [Mark(from_the_list(row)) for row in listed if row.row not in present]
    Results(marks, other_files).save(out)
