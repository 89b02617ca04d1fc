rule kernels:
    """Compile the analyses' kernels once."""
    input:
        request=pipeline.request("kernels"),
    output:
        pipeline.result("kernels", study=""),
    params:
        step=pipeline.step,
    log:
        pipeline.log("kernels"),
    priority: 70
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} analysing.compile_analyses {input.request:q} > {log:q} 2>&1"


rule importance:
    """fANOVA of the exploring runs."""
    input:
        pipeline.result("explore"),
        pipeline.result("kernels", study=""),
        request=pipeline.request("importance"),
    output:
        pipeline.result("importance"),
        pipeline.public("importance.csv"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-importance"),
    priority: 60
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} analysing.importance {input.request:q} > {log:q} 2>&1"


rule selection:
    """Forward selection and backward elimination."""
    input:
        pipeline.result("explore"),
        pipeline.result("kernels", study=""),
        request=pipeline.request("selection"),
    output:
        pipeline.result("selection"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-selection"),
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} analysing.selection {input.request:q} > {log:q} 2>&1"


rule ablation:
    """Ablation on the surrogate."""
    input:
        pipeline.result("explore"),
        pipeline.result("kernels", study=""),
        request=pipeline.request("ablation"),
    output:
        pipeline.result("ablation"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-ablation"),
    priority: 50
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} analysing.ablation {input.request:q} > {log:q} 2>&1"
