
  <testsuite name="{{ name }}" tests="{{ tests.len() }}" failures="{{ failures }}" errors="0" skipped="{{ skipped }}">
    {%- for test in tests %}
    <testcase classname="{{ name }}" name="{{ test.name }}"
      {%- if let Some(finding) = test.finding %}>
      {%- if finding.fails %}
      <failure type="{{ finding.label }}" message="{{ finding.message }}">{{ finding.details }}</failure>
      {%- else %}
      <skipped message="{{ finding.message }}"/>
      {%- endif %}
    </testcase>
      {%- else %}/>{% endif %}
    {%- endfor %}
  </testsuite>
