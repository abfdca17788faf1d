projects: [shop]
constraints:
  - id: SHOP-001
    tool: refund
    after:
      tool: get_order
      where: prior.args.order_id == args.order_id && prior.result.status == 'delivered'
    mode: enforce
    message: Only a delivered order can be refunded.
    fix: Call get_order for {args.order_id}, and look at its status.
