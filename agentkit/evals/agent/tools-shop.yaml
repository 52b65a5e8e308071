- name: get_order
  description: Get the status and details of an order.
  parameters:
    type: object
    properties:
      order_id: {type: string, description: The order's ID.}
    required: [order_id]
- name: track_parcel
  description: Find where a parcel is.
  parameters:
    type: object
    properties:
      tracking_number: {type: string, description: The carrier's tracking number.}
    required: [tracking_number]
- name: cancel_order
  description: Cancel an order that has not shipped.
  parameters:
    type: object
    properties:
      order_id: {type: string, description: The order's ID.}
      notify_customer: {type: boolean, default: true, description: Email the customer about it.}
    required: [order_id]
- name: refund_order
  description: Refund money for an order.
  parameters:
    type: object
    properties:
      order_id: {type: string, description: The order's ID.}
      amount: {type: number, description: Amount in dollars.}
    required: [order_id, amount]
- name: search_products
  description: Search the catalogue for products.
  parameters:
    type: object
    properties:
      query: {type: string, description: What to look for.}
      max_price: {type: number, description: Highest price in dollars.}
      in_stock_only: {type: boolean, default: false, description: Leave out sold-out products.}
    required: [query]
- name: check_stock
  description: Get the number of units of a product in stock.
  parameters:
    type: object
    properties:
      sku: {type: string, description: The product's SKU.}
    required: [sku]
- name: find_customer
  description: Find a customer's account by email address.
  parameters:
    type: object
    properties:
      email: {type: string, description: The customer's email address.}
    required: [email]
- name: get_loyalty_points
  description: Get a customer's loyalty points balance.
  parameters:
    type: object
    properties:
      customer_id: {type: string, description: The customer's ID.}
    required: [customer_id]
