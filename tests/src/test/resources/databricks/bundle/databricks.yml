bundle:
  name: shop

include:
  - resources/*.yml

variables:
  catalog: {default: retail}
  schema:
    description: Where the tables go
  region: {default: eu}
  warehouse:
    lookup: {warehouse: Shared}
  size:
    type: complex
    default: {label: default, autoscale: {min_workers: 2, max_workers: 3}}

targets:
  dev:
    default: true
    mode: development
    variables:
      schema: ${workspace.current_user.short_name}
  prod:
    mode: production
    variables:
      schema: ${bundle.name}_${bundle.target}
    resources:
      pipelines:
        shop_orders:
          clusters:
            - {label: default, autoscale: {max_workers: 8}}
