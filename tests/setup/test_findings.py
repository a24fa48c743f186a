"""How an error becomes a finding."""

from rcc.errors import RccError
from rcc.helper.supervisor import Unanswered
from rcc.setup.findings import failed


def test_a_fix_stays_apart_from_a_cause_with_full_stops_in_it():
    error = RccError("conflict", "/Users/J. Doe/x is in the way.", fix="Move it.")
    finding = failed("state", error)
    assert (finding.detail, finding.fix) == ("/Users/J. Doe/x is in the way.", "Move it.")
    assert error.as_dict() == {"code": "conflict", "message": "/Users/J. Doe/x is in the way. Move it."}


def test_the_doctor_does_not_send_the_user_to_the_doctor():
    finding = failed("helper", Unanswered("timeout", "It hung. Ask the doctor."))
    assert (finding.detail, "doctor" in finding.fix) == ("It hung.", False)
