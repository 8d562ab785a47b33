"""Made-up conditions and people, for fitting, enrolment and the demo."""
