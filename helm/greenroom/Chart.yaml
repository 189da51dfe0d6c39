apiVersion: v2
name: greenroom
description: Rehearse public reaction to a confidential draft, with nothing leaving the cluster.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0" # The first with Pod Security admission as a stable feature.
