
  <testsuite name="{{ name }}" tests="{{ counts.tests }}" failures="{{ counts.failures }}" errors="0" skipped="{{ counts.skipped }}">
    {{- tests|safe }}
  </testsuite>
