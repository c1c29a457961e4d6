# The starter files that `roadmap init` writes speak of their own criteria.
exclude: [templates]
