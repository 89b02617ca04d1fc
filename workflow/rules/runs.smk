rule compile:
    """Fill Numba's cache once, before the batches start together."""
    input:
        request=pipeline.request("compile"),
    output:
        pipeline.result("compile"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-compile"),
    priority: 90
    resources:
        mem_mb=pipeline.analysis_megabytes,
        runtime=pipeline.analysis_minutes,
    shell:
        "{params.step} running.compile_solver {input.request:q} > {log:q} 2>&1"


rule sample:
    """Draw the instances, and try every setting and budget."""
    input:
        request=pipeline.request("sample"),
    output:
        pipeline.result("sample"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-sample"),
    priority: 100
    localrule: True
    shell:
        "{params.step} running.sample {input.request:q} > {log:q} 2>&1"


rule solve_explore:
    """One batch of the exploring runs. They go first, since more analysis waits for them."""
    input:
        pipeline.result("sample"),
        pipeline.result("compile"),
        request=pipeline.request(),
    output:
        temp(pipeline.batch("explore")),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-{split}-{number}-of-{batches}"),
    priority: 20
    resources:
        mem_mb=lambda wildcards: pipeline.size(wildcards).megabytes,
        runtime=lambda wildcards: pipeline.size(wildcards).minutes,
    shell:
        "{params.step} running.solve {input.request:q} --batch {wildcards.number} {wildcards.batches} > {log:q} 2>&1"


use rule solve_explore as solve_confirm with:
    output:
        temp(pipeline.batch("confirm")),
    priority: 10


use rule solve_explore as solve_verify with:
    input:
        pipeline.result("sample"),
        pipeline.result("compile"),
        pipeline.result("listed"),
        request=pipeline.request(),
    output:
        temp(pipeline.batch("verify")),
    priority: 5


rule collect:
    """A split's run table."""
    input:
        pipeline.result("sample"),
        batches=pipeline.batches,
        request=pipeline.request(),
    output:
        pipeline.result("{split,explore|confirm}"),
        pipeline.public("{split,explore|confirm}/runs.csv"),
    params:
        step=pipeline.step,
    log:
        pipeline.log("{study}-{split}"),
    priority: 80
    localrule: True
    shell:
        "{params.step} running.collect {input.request:q} {input.batches:q} > {log:q} 2>&1"
