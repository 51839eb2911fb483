# shellcheck shell=bash disable=SC2034
# Where jobs run. A cmd.sh in a recipe's or a work folder overrides this one, and --cmd all of them.

# local, slurm, sge, or a launcher of your site's, such as "utils/slurm.pl --config conf/mine.conf".
# Partitions, accounts and queues go in conf/slurm.conf or conf/sge.conf.
cmd=local

# On a cluster, the tasks of an array and the systems that train at once, unless --nj says.
cluster_nj=16

# What each job of a stage asks for: --mem, --time, --num-threads, or any option of your launcher.
# With device=cuda, the steps that use a GPU add --gpu 1. Stage 0 runs where you start it.
stage_options[1]="--mem 2G"
stage_options[2]="--mem 3G"
stage_options[3]="--mem 6G" # 2048 Gaussians x 600 dimensions take 4.5 GB
stage_options[4]="--mem 4G"
stage_options[5]="--mem 4G"
stage_options[6]="--mem 6G"
stage_options[7]="--mem 2G"
stage_options[8]="--mem 2G"
stage_options[9]="--mem 6G"
