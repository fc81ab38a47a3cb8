DATASET, METHOD, LEARNER = "../<script>x</script>", "=SUM(A1) $\\bad$", "_50% off"
LABEL = "@<img src=//example.invalid/a>"
