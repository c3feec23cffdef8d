// One page view, from the service's OpenAPI description: verdicts on some users, and ten recommendations.
//   TRUSTGRAPH_TOKEN=… node page_view.mjs http://127.0.0.1:8000 VIEWER TARGET…
const [address, viewer, ...targets] = process.argv.slice(2)
const description = await (await fetch(`${address}/openapi.json`)).json()

// A function for each operation, under its id.
const service = {}
for (const [path, operations] of Object.entries(description.paths)) {
  for (const [method, {operationId, requestBody}] of Object.entries(operations)) {
    service[operationId] = async (values) => {
      const answer = await fetch(address + path + (requestBody ? "" : `?${new URLSearchParams(values)}`), {
        method: method.toUpperCase(),
        headers: {Authorization: `Bearer ${process.env.TRUSTGRAPH_TOKEN}`, "Content-Type": "application/json"},
        body: requestBody && JSON.stringify(values),
      })
      const body = await answer.json()
      if (!answer.ok) throw new Error(body.error.message)
      return body
    }
  }
}

const [verdicts, items] = await Promise.all([
  service.assess({source: viewer, targets}),
  service.recommend({user: viewer, n: 10}),
])
console.log(JSON.stringify({verdicts: verdicts.results, items: items.results}, null, 2))
