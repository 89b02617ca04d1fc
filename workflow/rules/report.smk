rule describe:
    """The resolved study."""
    input:
        request=pipeline.request("describe"),
    output:
        pipeline.result("describe"),
        pipeline.public("study.yaml"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-describe"),
    priority: 75
    localrule: True
    shell:
        "{params.step} reporting.describe {input.request:q} > {log:q} 2>&1"


rule draw:
    """A study's figures and tables."""
    input:
        [pipeline.result(stage) for stage in ("describe", "importance", "selection", "conclude")],
        request=pipeline.request("draw"),
    output:
        pipeline.result("draw"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-draw"),
    priority: 1
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} reporting.draw {input.request:q} > {log:q} 2>&1"


rule page:
    """Every study on one page."""
    input:
        [pipeline.result("draw", study) for study in pipeline.studies],
        request=pipeline.request("report"),
    output:
        pipeline.result("report", study=""),
        pipeline.public("report.html", study=""),
    params:
        step=pipeline.step,
    log:
        pipeline.log("report"),
    localrule: True
    shell:
        "{params.step} reporting.page {input.request:q} > {log:q} 2>&1"
