rule split:
    """Divide a data set's rows into folds, the same for every method."""
    input:
        planned_inputs("split"),
    output:
        "cache/split/{job}/folds.pkl",
    log:
        "logs/split/{job}.log",
    params:
        options=planned_options("split"),
    shell:
        script("split") + " --labels {input.labels:q} --output {output:q}"
