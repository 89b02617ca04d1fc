rule plan:
    """Choose the model. No input of this rule comes from the confirming runs."""
    input:
        pipeline.result("explore"),
        pipeline.result("importance"),
        request=pipeline.request("plan"),
    output:
        pipeline.result("plan"),
        pipeline.public("plan.yaml"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-plan"),
    priority: 60
    localrule: True
    shell:
        "{params.step} analysing.plan {input.request:q} > {log:q} 2>&1"


rule fit:
    """Fit the plans to the confirming runs. It yields to batches, so that the studies end side by side."""
    input:
        pipeline.result("plan"),
        pipeline.result("confirm"),
        request=pipeline.request("fit"),
    output:
        pipeline.result("fit"),
        pipeline.public("coefficients.csv"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-fit"),
    priority: 5
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} analysing.fit {input.request:q} > {log:q} 2>&1"


rule list_settings:
    """The settings that the advice and the ablation want real runs of."""
    input:
        pipeline.result("sample"),
        pipeline.result("fit"),
        pipeline.result("ablation"),
        request=pipeline.request("listed"),
    output:
        pipeline.result("listed"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-listed"),
    priority: 5
    localrule: True
    shell:
        "{params.step} concluding.list_settings {input.request:q} > {log:q} 2>&1"


rule conclude:
    """Put the observed costs beside the predicted ones."""
    input:
        pipeline.result("listed"),
        pipeline.result("fit"),
        pipeline.result("ablation"),
        batches=pipeline.batches,
        request=pipeline.request("conclude"),
    output:
        pipeline.result("conclude"),
        pipeline.public("findings.md"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-conclude"),
    priority: 5
    localrule: True
    shell:
        "{params.step} concluding.conclude {input.request:q} {input.batches:q} > {log:q} 2>&1"
