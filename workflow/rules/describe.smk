rule describe:
    """Compute a data set's statistics, and check its split."""
    input:
        planned_inputs("describe"),
    output:
        "cache/describe/{job}/description.pkl",
    log:
        "logs/describe/{job}.log",
    resources:
        mem_mb=planned_memory("describe"),
        runtime=planned_minutes("describe"),
    params:
        options=planned_options("describe"),
    shell:
        script("describe") + " --features {input.features:q} --labels {input.labels:q}"
        " --layout {input.layout:q} --folds {input.folds:q} --output {output:q}"
