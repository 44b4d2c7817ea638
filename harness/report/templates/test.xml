
    <testcase classname="{{ suite }}" name="{{ name }}"
      {%- if let Some(finding) = finding %}>
      {%- if finding.fails %}
      <failure type="{{ finding.label }}" message="{{ finding.message }}">{{ finding.details }}</failure>
      {%- else %}
      <skipped message="{{ finding.message }}"/>
      {%- endif %}
    </testcase>
      {%- else %}/>{% endif %}
