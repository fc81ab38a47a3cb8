rule plot:
    """Draw one data set's figures."""
    input:
        planned_inputs("plot"),
    output:
        directory("cache/plot/{job}/figures"),
    log:
        "logs/plot/{job}.log",
    params:
        options=planned_options("plot"),
    shell:
        script("plot") + " --manifest {input.manifest:q} --output {output:q}"
