rule score:
    """Apply the threshold and compute the metrics. Changing either refits nothing."""
    input:
        planned_inputs("score"),
    output:
        "cache/score/{job}/metrics.json",
    log:
        "logs/score/{job}.log",
    params:
        options=planned_options("score"),
    shell:
        script("score") + " --answers {input.answers:q} --labels {input.labels:q}"
        " --folds {input.folds:q} --output {output:q}"
