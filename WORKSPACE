workspace(name = "vplan")

load("//third_party:repositories.bzl", "vplan_repositories")

vplan_repositories()
