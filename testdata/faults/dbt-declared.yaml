# A model may be declared with its package.
declared: {targets: {model: [shop.customers, shop.orders]}}
