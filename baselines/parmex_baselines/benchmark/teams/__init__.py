"""The systems of the task's teams, after the overview paper."""
