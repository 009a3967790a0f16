resources:
  pipelines:
    shop_orders:
      name: "[${bundle.target}] Shop orders"
      catalog: ${var.catalog}
      schema: ${var.schema}
      libraries:
        - file: {path: ../src/orders.sql}
      clusters:
        - ${var.size}
      configuration: &shared
        region: ${var.region}
        code: 007
        rate: 1.10
        limit: 1e3
    reports:
      serverless: true
      libraries:
        - glob: {include: "${workspace.file_path}/src/reports/**"}
      configuration:
        <<: *shared
        rate: 2
        source: ${resources.pipelines.shop_orders.schema}
        warehouse: ${var.warehouse}
    crm:
      ingestion_definition: {connection_name: crm}

  jobs:
    nightly:
      schedule: {quartz_cron_expression: '0 30 2 * * ?', timezone_id: Europe/Berlin}
      tasks:
        - task_key: orders
          pipeline_task:
            pipeline_id: ${resources.pipelines.shop_orders.id}
        - task_key: reports
          depends_on: [{task_key: orders}]
          pipeline_task:
            pipeline_id: ${resources.pipelines.reports.id}
        - task_key: mail
          notebook_task: {notebook_path: ../src/mail.py}

  dashboards:
    sales: {display_name: Sales}
