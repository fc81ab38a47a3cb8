# `labelmill run --slurm`, or `snakemake --profile workflow/profiles/slurm`. See docs/cluster.md.
#
# Name your account and partition on the command line:
#   --default-resources slurm_account=ACCOUNT slurm_partition=PARTITION
executor: slurm
jobs: 100
# Each retry doubles a batch's memory and time, and runs only the jobs that it has left.
retries: 2
# A file that a node wrote can take this many seconds to show on the login node.
latency-wait: 60
