# Prometheus alert rules for the metrics of bellows::prometheus.
groups:
  - name: bellows
    rules:
      - alert: BellowsStuckAtMax
        expr: >-
          bellows_wanted_instances > bellows_max_instances
          and bellows_current_instances >= bellows_max_instances
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Pool {{ $labels.pool }} needs more instances than its maximum allows.
      - alert: BellowsLaunchesFailing
        expr: bellows_launch_failures > 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Pool {{ $labels.pool }} cannot launch instances.
      - alert: BellowsBlind
        expr: bellows_blind == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Pool {{ $labels.pool }} lacks the data that it scales on.
      - alert: BellowsRivalController
        expr: bellows_rival_controller == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Someone else keeps changing pool {{ $labels.pool }}.
      - alert: BellowsObjectiveOutOfReach
        expr: bellows_objective_out_of_reach == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Pool {{ $labels.pool }} cannot meet its wait objective; its log says why.
      - alert: BellowsBudgetOverspent
        # A small overdraft is won back by itself.
        expr: bellows_budget_left_ratio < -0.25
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Pool {{ $labels.pool }} has had more late jobs than its objective allows.
