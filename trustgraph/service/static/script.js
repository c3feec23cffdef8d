// The address's fragment holds the view and its question, so the browser's history works and no server log sees it.
// Users' text enters the page only as text nodes.
const main = document.querySelector("main")
const notice = document.querySelector("#notice")
const RECENT_DAYS = 30
let turn = 0

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

// Invisible characters are spelled out, so that one id can't pass for another.
function visible(text) {
  return text.replace(/(?! )[\p{C}\p{Z}]/gu, (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`)
}

const address = (view, question) => `#${view}?${new URLSearchParams(question)}`
const userLink = (user) => element("a", {href: address("report", {user})}, visible(user))
const rounded = (number) => Number(number.toPrecision(3))

async function ask(path, question) {
  const headers = {Authorization: `Bearer ${sessionStorage.getItem("token")}`}
  const answer = await fetch(`${path}?${new URLSearchParams(question)}`, {headers})
  if (answer.ok) return answer
  throw Object.assign(new Error((await answer.json()).error.message), {status: answer.status})
}

// This runs inside a page's sandbox, and makes links of its users.
function linkUsers() {
  for (const mark of document.querySelectorAll("[data-user]")) {
    const link = Object.assign(document.createElement("a"), {href: "#", textContent: mark.textContent})
    link.onclick = (click) => {
      click.preventDefault()
      parent.postMessage({user: JSON.parse(mark.dataset.user)}, "*")
    }
    mark.replaceChildren(link)
  }
}

async function page(path, question, title) {
  const html = await (await ask(path, question)).text()
  return element("iframe", {sandbox: "allow-scripts", title, srcdoc: `${html}<script>(${linkUsers})()</script>`})
}

function move({user, verdict_before, verdict, standing_before, standing, through}) {
  return element(
    "li", {}, userLink(user),
    element("span", {className: verdict}, verdict == verdict_before ? verdict : `${verdict_before} → ${verdict}`),
    element("span", {}, `standing ${rounded(standing_before)} → ${rounded(standing)}`),
    element("p", {className: "aside"}, visible(through.join("; "))),
  )
}

// Each view gives what to say, and what to show.
const views = {
  async find(question) {
    if (!question.containing) return ["Find an account to see its report."]
    const {results} = await (await ask("v1/users", question)).json()
    const items = results.map((user) => element("li", {}, userLink(user)))
    return [results.length ? "" : "No account's id contains that.", element("ul", {}, ...items)]
  },
  report: async (question) => ["", await page("console/report", question, "Report")],
  pair: async (question) => question.source ? ["", await page("console/pair", question, "Pair")] : [""],
  rings: async () => ["", await page("console/rings", {}, "Rings")],
  async changes(question) {
    const {total, results} = await (await ask("v1/changes", question)).json()
    const shown = total > results.length ? `; these are the first ${results.length}` : ""
    const said = `${total.toLocaleString("en")} ${total == 1 ? "account has" : "accounts have"} moved${shown}.`
    return [said, element("ul", {}, ...results.map(move))]
  },
}

function say(words, trouble = false) {
  Object.assign(notice, {textContent: visible(words), className: trouble ? "trouble" : ""})
}

async function show() {
  const mine = ++turn
  const signedIn = sessionStorage.getItem("token") != null
  const [named, query] = location.hash.slice(1).split("?")
  const view = Object.hasOwn(views, named) ? named : "find"
  const section = view == "report" ? "find" : view
  const question = Object.fromEntries(new URLSearchParams(query))
  if (view == "changes") question.since ??= new Date(Date.now() - RECENT_DAYS * 864e5).toISOString().slice(0, 10)

  document.querySelector("nav").hidden = !signedIn
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash == `#${section}` ? "page" : null
  for (const form of document.forms) {
    form.hidden = form.id != (signedIn ? section : "sign-in")
    for (const input of form.querySelectorAll("input")) input.value = question[input.name] ?? ""
  }
  main.replaceChildren()
  say(signedIn ? "Working…" : "")
  if (!signedIn) return
  try {
    const [words, ...shown] = await views[view](question)
    if (mine != turn) return
    say(words)
    main.replaceChildren(...shown)
  } catch (error) {
    if (mine != turn) return
    if (error.status == 401 || error.status == 403) signOut()
    say(error.status ? error.message : "The service doesn't answer.", true)
  }
}

async function signIn(token) {
  sessionStorage.setItem("token", token.trim())
  try {
    await ask("v1/users", {containing: " ", limit: 1})
    show()
  } catch (error) {
    signOut()
    say([403, 503].includes(error.status) ? error.message : "That isn't this service's token.", true)
  }
}

function signOut() {
  sessionStorage.removeItem("token")
  show()
}

for (const form of document.forms) {
  form.onsubmit = (submit) => {
    submit.preventDefault()
    const question = Object.fromEntries(new FormData(form))
    if (form.id == "sign-in") signIn(question.token)
    else if (location.hash == address(form.id, question)) show()
    else location.hash = address(form.id, question)
  }
}
document.querySelector("#sign-out").onclick = signOut
addEventListener("hashchange", show)
addEventListener("message", ({source, data}) => {
  if (source && source == main.querySelector("iframe")?.contentWindow) location.hash = address("report", {user: data.user})
})
show()
