rule predict:
    """Give the test rows the method's own label sets, and its scores."""
    input:
        planned_inputs("predict"),
    output:
        "cache/predict/{job}/answers.pkl",
    log:
        "logs/predict/{job}.log",
    params:
        options=planned_options("predict"),
    shell:
        script("predict") + " --model {input.model:q} --features {input.features:q}"
        " --folds {input.folds:q} --output {output:q}"
