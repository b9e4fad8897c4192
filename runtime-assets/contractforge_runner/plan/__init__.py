"""The JobPlan and stored state. All but `binding` is generated from `lib/job-plan`."""
