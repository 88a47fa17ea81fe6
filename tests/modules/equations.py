"""Reference implementations of the papers' equations, for one sentence and one node at a time.

Single-letter variables follow the papers' notation.
"""

from collections import defaultdict
from graphlib import TopologicalSorter

import torch

from srl_syntax.modules.seq2seq_encoders.bilstm import BiLstm
from srl_syntax.modules.seq2seq_encoders.constituent import ConstituentEncoder
from srl_syntax.modules.seq2seq_encoders.highway_lstm import HighwayLstm
from srl_syntax.modules.seq2seq_encoders.sa_lstm import SaLstm
from srl_syntax.modules.seq2seq_encoders.span_gcn import DependencyGcn, SpanGcn
from srl_syntax.modules.seq2seq_encoders.tree_lstm import TreeLstm


def run_gcn_layer(layer, x, heads, labels):
    outputs = []
    for k in range(len(x)):
        neighbours = [(layer.loop, k, 0)]
        if heads[k] >= 0:
            neighbours.append((layer.along, heads[k], labels[k]))
        neighbours += [(layer.opposite, j, labels[j]) for j in range(len(x)) if heads[j] == k]
        total = 0
        for direction, j, label in neighbours:
            u = direction.message.weight @ x[j] + direction.message_bias.weight[label]
            g = torch.sigmoid(direction.gate.weight @ x[k] + direction.gate_bias.weight[label])
            total = total + g * u
        outputs.append(total.relu())
    return torch.stack(outputs)


def run_lstm(cell, x):
    h = c = torch.zeros(cell.hidden_size)
    outputs = []
    for x_k in x:
        gates = cell.weight_ih_l0 @ x_k + cell.bias_ih_l0 + cell.weight_hh_l0 @ h + cell.bias_hh_l0
        i, f, u, o = gates.chunk(4)
        c = i.sigmoid() * u.tanh() + f.sigmoid() * c
        h = o.sigmoid() * c.tanh()
        outputs.append(h)
    return torch.stack(outputs)


def run_bilstm(encoder, x):
    for forward_lstm, backward_lstm in zip(encoder.forwards, encoder.backwards, strict=True):
        x = torch.cat(
            [run_lstm(forward_lstm, x), run_lstm(backward_lstm, x.flip(0)).flip(0)], dim=1
        )
    return x


def run_highway_lstm(encoder, x):
    for depth, layer in enumerate(encoder.layers):
        h = c = torch.zeros(layer.carry.out_features)
        states = {}
        for k in reversed(range(len(x))) if depth % 2 else range(len(x)):
            i, f, o, r, u = (layer.from_input(x[k]) + layer.from_hidden(h)).chunk(5)
            c = i.sigmoid() * u.tanh() + f.sigmoid() * c
            h = r.sigmoid() * o.sigmoid() * c.tanh() + (1 - r.sigmoid()) * layer.carry(x[k])
            states[k] = h
        x = torch.stack([states[k] for k in range(len(x))])
    return x


def run_sa_lstm(direction, x, heads, labels, order):
    h = c = torch.zeros(direction.from_hidden.in_features)
    visited = {}
    for k in order:
        i, f, o, s, u = (direction.from_input(x[k]) + direction.from_hidden(h)).chunk(5)
        c = i.sigmoid() * u.tanh() + f.sigmoid() * c
        message_sum = torch.zeros_like(h)
        for j, h_j in visited.items():
            if heads[k] == j or heads[j] == k:
                bias = direction.link_bias[(1, labels[k]) if heads[k] == j else (0, labels[j])]
                message_sum = message_sum + torch.sigmoid(direction.link_weight(h_j) + bias) * h_j
        visited[k] = h = o.sigmoid() * c.tanh() + s.sigmoid() * message_sum.tanh()
    return torch.stack([visited[k] for k in range(len(x))])


def run_tree_lstm(encoder, x, heads, labels):
    w_f, w_r = encoder.child_from_input.weight.chunk(2)
    u_f, u_r = encoder.child_from_hidden.weight.chunk(2)
    children = defaultdict(list)
    for j, head in enumerate(heads):
        children[head].append(j)
    h, c = {}, {}
    # Children come before their heads. The head -1 is the artificial root.
    for k in TopologicalSorter(children).static_order():
        if k < 0:
            continue
        h_sum = c_sum = torch.zeros(encoder.get_output_dim())
        for j in children[k]:
            r = torch.sigmoid(w_r @ x[k] + u_r @ h[j] + encoder.relation_bias.weight[labels[j]])
            f = torch.sigmoid(w_f @ x[k] + u_f @ h[j] + encoder.forget_bias)
            h_sum = h_sum + r * h[j]
            c_sum = c_sum + f * c[j]
        i, o, u = (encoder.node_from_input(x[k]) + encoder.node_from_children(h_sum)).chunk(3)
        c[k] = i.sigmoid() * u.tanh() + c_sum
        h[k] = o.sigmoid() * c[k].tanh()
    return torch.stack([h[k] for k in range(len(x))])


def update_span_gcn_node(layer, state, incoming):
    total = torch.zeros_like(state)
    for edge_type, h, label in incoming:
        edge = layer.kinds[edge_type]
        gate = torch.sigmoid(edge.gate.weight @ h + edge.gate_bias.weight[label])
        total = total + gate * (edge.message.weight @ h + edge.message_bias.weight[label])
    return state + layer.norm(total).relu()


def run_span_gcn(encoder, x, tree):
    heads, labels, boundaries = tree["heads"], tree["labels"], (tree["firsts"], tree["lasts"])
    phrases = [v for v, is_phrase in enumerate(tree["phrases"]) if is_phrase]
    composed, convolved, words = {}, {}, []
    for v in phrases:
        incoming = [
            (edge_type, x[boundary[v]], labels[v]) for edge_type, boundary in enumerate(boundaries)
        ]
        composed[v] = update_span_gcn_node(encoder.compose, torch.zeros_like(x[0]), incoming)
    for v in phrases:
        senders = [(0, u) for u in phrases if heads[v] == u] + [(2, v)]
        senders += [(1, u) for u in phrases if heads[u] == v]
        incoming = [(edge_type, composed[u], labels[u]) for edge_type, u in senders]
        convolved[v] = update_span_gcn_node(encoder.convolve, composed[v], incoming)
    for i, word in enumerate(x):
        senders = [
            (edge_type, v)
            for edge_type, boundary in enumerate(boundaries)
            for v in phrases
            if boundary[v] == i
        ]
        incoming = [(edge_type, convolved[v], labels[v]) for edge_type, v in senders]
        words.append(update_span_gcn_node(encoder.decompose, word, incoming))
    return torch.stack(words)


def run_dependency_gcn(encoder, x, heads, labels):
    words = []
    for k, word in enumerate(x):
        incoming = [(0, x[heads[k]], labels[k])] if heads[k] >= 0 else []
        incoming += [(1, x[j], labels[j]) for j, head in enumerate(heads) if head == k]
        words.append(update_span_gcn_node(encoder.convolve, word, [*incoming, (2, word, 0)]))
    return torch.stack(words)


def run_constituent_encoder(encoder, x, tree):
    boundaries = tree["firsts"], tree["lasts"]
    nodes = [
        encoder.compose(torch.cat([x[i], x[j]])).relu() for i, j in zip(*boundaries, strict=True)
    ]
    nodes = encode_sentence(encoder.encoder, torch.stack(nodes), tree)
    words = []
    for i in range(len(x)):
        sums = [
            sum(torch.cat([node, position]) for n, node in enumerate(nodes) if boundary[n] == i)
            for boundary, position in zip(boundaries, encoder.positions, strict=True)
        ]
        words.append(encoder.decompose(torch.cat(sums)).relu())
    return torch.stack(words)


def encode_sentence(encoder, x, tree):
    heads, labels, nodes = tree["heads"], tree["labels"], range(len(x))
    match encoder:
        case BiLstm():
            return run_bilstm(encoder, x)
        case HighwayLstm():
            return run_highway_lstm(encoder, x)
        case SaLstm():
            forward_states = run_sa_lstm(encoder.ahead, x, heads, labels, nodes)
            backward_states = run_sa_lstm(encoder.back, x, heads, labels, nodes[::-1])
            return torch.cat([forward_states, backward_states], dim=1)
        case TreeLstm():
            return run_tree_lstm(encoder, x, heads, labels)
        case SpanGcn():
            return run_span_gcn(encoder, x, tree)
        case DependencyGcn():
            return run_dependency_gcn(encoder, x, heads, labels)
        case ConstituentEncoder():
            return run_constituent_encoder(encoder, x, tree)
    for layer in encoder.layers:
        x = run_gcn_layer(layer, x, heads, labels)
    return x


def score_bilinear(pair, a, p):
    return torch.stack([p @ matrix @ a for matrix in pair.bilinear.unbind(2)])


def score_biaffine(pair, a, p):
    u = torch.cat([pair.argument_term.weight, pair.predicate_term.weight], dim=1)
    return score_bilinear(pair, a, p) + u @ torch.cat([a, p]) + pair.argument_term.bias


def score_tags(scorer, word, predicate):
    if type(scorer).__name__ == "MlpScorer":
        first, last = scorer.layers[0], scorer.layers[-1]
        return last.weight @ (first.weight @ word + first.bias).relu() + last.bias
    pair = score_biaffine if type(scorer).__name__ == "BiaffineScorer" else score_bilinear
    return pair(scorer.pair, scorer.argument(word).relu(), scorer.predicate(predicate).relu())


def embed_span(candidates, h, start, last):
    mu = [candidates.attention(h[t]).exp() for t in range(start, last + 1)]
    head = sum(weight / sum(mu) * h[t] for t, weight in enumerate(mu, start))
    return torch.cat([h[start], h[last], head, candidates.sizes.weight[last - start]])


def score_unary(candidates, vector):
    return candidates.output(candidates.hidden(vector).relu())[0]
