// What comes from the workspace is only ever put into the page as text.
'use strict';
const token = new URLSearchParams(location.search).get('token');
const byId = id => document.getElementById(id);

async function ask(path, method = 'GET') {
  const response = await fetch(path, {method, headers: {Authorization: `Bearer ${token}`}});
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return text;
}

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function duration(milliseconds) {
  const seconds = Math.max(milliseconds, 0) / 1000;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const figure = rate => rate >= 100 ? Math.round(rate).toLocaleString('en') : rate.toFixed(rate >= 1 || !rate ? 1 : 3);

function alertWith(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

async function attempt(action) {
  try {
    await action();
    alertWith('refusal', '');
  } catch (error) {
    alertWith('refusal', error.message);
  }
}

const command = path => attempt(() => ask(path, 'POST')).then(refresh);

function button(text, path, onclick = () => command(path)) {
  const element = make('button', '', text);
  element.dataset.path = path;
  element.onclick = onclick;
  return element;
}

const logButton = ticket => button('Log', `/log/${ticket.id}`, () => attempt(async () => {
  byId('log').textContent = await ask(`/log/${ticket.id}`) || 'The call has printed nothing.';
  byId('log-title').textContent = `Log of ticket ${ticket.id}`;
  byId('log-box').hidden = false;
  byId('log-box').scrollIntoView({block: 'nearest'});
}));

// The last cell of a row is its buttons. A row that has not changed stays, with its focus and selection.
function fill(id, headings, rows, whenEmpty) {
  const wanted = rows.map(cells => make('tr', '', ...cells.slice(0, -1).map(cell => make('td', '', cell)),
                                        make('td', 'buttons', ...cells.at(-1))));
  wanted.unshift(rows.length ? make('tr', '', ...headings.map(text => make('th', '', text)))
                             : make('tr', '', make('td', 'quiet', whenEmpty)));
  const table = byId(id);
  wanted.forEach((row, k) => {
    const old = table.children[k];
    if (!old) table.append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  });
  while (table.children.length > wanted.length) table.lastChild.remove();
}

const code = text => make('span', 'code', text);

function showFigures(state) {
  const tile = (value, name, isBad) => make('div', isBad ? 'bad' : '', make('b', '', value), name);
  byId('figures').replaceChildren(
    ...Object.entries(state.tickets).map(([name, n]) => tile(n.toLocaleString('en'), name, name === 'failed' && n)),
    tile(figure(state.per_second), 'a second'),
    tile(state.seconds_left === null ? '\u2013' : duration(1000 * state.seconds_left), 'left'));
}

function showWorkers(state) {
  const rows = state.workers.filter(worker => worker.state !== 'left').map(worker => {
    const ticket = state.running.find(one => one.worker === worker.id), isLive = worker.state === 'live';
    const now = !isLive ? make('span', 'bad', `lost ${duration(state.now - worker.seen)} ago`)
                : ticket ? make('span', '', code(ticket.label), ` for ${duration(state.now - ticket.started)}`)
                         : make('span', 'quiet', 'idle');
    const buttons = ticket ? [button('Cancel', `/cancel/${ticket.id}`)] : [];
    if (isLive && !worker.of_program)
      buttons.push(worker.dismissed ? ' stopping' : button('Stop', `/stop/${worker.name}`));
    return [worker.name + (worker.ranks > 1 ? ` (${worker.ranks} ranks)` : ''), worker.host,
            code(worker.build.slice(0, 8)), now, buttons];
  });
  fill('workers', ['Name', 'Host', 'Build', 'Now'], rows, 'There are no workers.');
  byId('stop-all').disabled = !state.workers.some(worker => worker.state === 'live' && !worker.of_program);
}

function showTickets(state) {
  const next = state.queued.slice(0, 6), notes = [];
  if (state.tickets.queued > next.length) notes.push(`the first ${next.length} of ${state.tickets.queued}`);
  for (const queue of state.queues.filter(one => !one.workers))
    notes.push(queue.name.startsWith('worker ') ? `there is no ${queue.name}` : `no worker for ${queue.name}`);
  byId('queue-note').textContent = notes.join('; ');
  fill('queue', ['Ticket', 'Call', 'Waiting'], next.map(ticket => [
    ticket.id, code(ticket.label), duration(state.now - ticket.submitted), [button('Cancel', `/cancel/${ticket.id}`)],
  ]), 'Nothing is queued.');
  fill('failures', ['Ticket', 'Call', 'Worker', 'Problem'], state.failures.map(ticket => [
    ticket.id, code(ticket.label), ticket.worker_name, ticket.problem || ticket.state,
    [logButton(ticket), ...ticket.can_retry ? [button('Retry', `/retry/${ticket.id}`)] : []],
  ]), 'Nothing has failed.');
  byId('cancel-all').disabled = !state.tickets.queued && !state.tickets.running;
  byId('retry-all').disabled = !state.failures.some(ticket => ticket.can_retry);
}

function showTimeline(state, span) {
  const svg = byId('timeline'), left = 170, width = svg.clientWidth - left, chart = 56, shapes = [];
  const draw = (tag, attributes, text) => {
    const shape = document.createElementNS('http://www.w3.org/2000/svg', tag);
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    if (text) shape.textContent = text;
    shapes.push(shape);
    return shape;
  };
  const x = time => left + width * Math.min(Math.max(1 - (state.now - time) / span, 0), 1);
  const lane = state.workers.length > 24 ? 7 : 19, top = chart + 12;
  const bottom = top + lane * state.workers.length, lanes = new Map();
  const bar = (kind, y, from, to) =>
    draw('rect', {class: kind, x: x(from), y: y + 1, width: Math.max(x(to) - x(from) - 1, 1), height: lane - 3});

  for (let k = 0; k <= 6; k++) {
    const at = left + width * k / 6;
    draw('line', {x1: at, x2: at, y1: 0, y2: bottom + 4});
    draw('text', {x: at, y: bottom + 18, 'text-anchor': k === 6 ? 'end' : 'middle'},
         k === 6 ? 'now' : `${duration(span * (1 - k / 6))} ago`);
  }
  const peak = Math.max(...state.rates), step = width / state.rates.length;
  draw('text', {x: 0, y: chart - 18}, 'Done each second');
  draw('text', {x: 0, y: chart - 2}, `up to ${figure(peak)}`);
  state.rates.forEach((rate, k) => {
    const height = rate && chart * rate / peak;
    draw('rect', {class: 'rate', x: left + k * step, y: chart - height, width: Math.max(step - 1, 1), height});
  });
  state.workers.forEach((worker, k) => {
    const y = top + lane * k;
    lanes.set(worker.id, y);
    if (lane > 12) draw('text', {x: 0, y: y + 13}, worker.name.slice(0, 24));
    bar('present', y, worker.joined, worker.state === 'live' ? state.now : worker.seen);
  });
  for (const ticket of [...state.timeline, ...state.running].filter(one => lanes.has(one.worker))) {
    const shape = bar(ticket.state, lanes.get(ticket.worker), ticket.started, ticket.finished || state.now);
    draw('title', {}, `Ticket ${ticket.id}, ${ticket.label}: ${ticket.state}`);
    shape.append(shapes.pop());
  }
  svg.setAttribute('height', bottom + 24);
  svg.replaceChildren(...shapes);
  byId('timeline-note').textContent =
    'blue is done, green running, red failed' + (state.timeline.length >= 2000 ? '; only the last 2,000 are drawn' : '');
}

// A row that was replaced under the pointer would lose the click, or get one that was meant for another ticket.
let isPressed = false;
document.onpointerdown = event => { isPressed = event.target.closest('td button') !== null; };
document.onpointerup = document.onpointercancel = () => { isPressed = false; };

async function refresh() {
  try {
    const minutes = byId('span').value, state = JSON.parse(await ask(`/state/${minutes}`));
    alertWith('trouble', '');
    if (isPressed) return;
    byId('workspace').textContent = state.workspace;
    showFigures(state);
    showTimeline(state, 60000 * minutes);
    showWorkers(state);
    showTickets(state);
  } catch (error) {
    alertWith('trouble', `This page is out of date: ${error.message}`);
  }
}

byId('span').onchange = refresh;
byId('close-log').onclick = () => { byId('log-box').hidden = true; };
byId('retry-all').onclick = () => command('/retry/all');
byId('cancel-all').onclick = () => confirm('Cancel all queued and running tickets?') && command('/cancel/all');
byId('stop-all').onclick = () => confirm('Stop all workers after their tickets?') && command('/stop/');
(async () => {
  for (;; await new Promise(resolve => setTimeout(resolve, 1000)))
    if (!document.hidden) await refresh();
})();
