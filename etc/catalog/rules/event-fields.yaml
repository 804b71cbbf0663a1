# What Sentry calls the fields that all its events have.
kind: rules
name: event-fields
rewrite:
  - basic
  - tags
  - username => user_name
  - email => user_email
  - ip_address => coalesce(IPv4NumToString(ip_address_v4), IPv6NumToString(ip_address_v6))
  - geo_country_code => if(has(contexts.key, 'geo.country_code'), contexts[geo.country_code], NULL)
  - geo_region => if(has(contexts.key, 'geo.region'), contexts[geo.region], NULL)
  - geo_city => if(has(contexts.key, 'geo.city'), contexts[geo.city], NULL)
  - geo_subdivision => if(has(contexts.key, 'geo.subdivision'), contexts[geo.subdivision], NULL)
  - transaction => transaction_name
  - user => nullIf(user, '')
  - arrayElement(contexts.value, indexOf(contexts.key, $text)) => contexts[$text]
