"""Write chess_depths.csv: Stockfish's values for the same moves at successive depths.

    pip install chess
    python examples/make_chess_depths.py /usr/games/stockfish

The shipped table is from Stockfish 15.1, whose two evaluations serve as two engine settings.
Values are in centipawns for the side to move, and are capped, since a mate has no such value.
"""

import csv
import sys
from pathlib import Path

import chess
import chess.engine

DEPTH = 12
MOVES = 8
CAP = 1000
SETTINGS = {"nnue": {"Use NNUE": True}, "classical": {"Use NNUE": False}}
POSITIONS = {
    "start": "",
    "Ruy Lopez": "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7",
    "Najdorf": "e4 c5 Nf3 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6",
    "Elephant trap": "d4 d5 c4 e6 Nc3 Nf6 Bg5 Nbd7 cxd5 exd5",
    "Blackburne trap": "e4 e5 Nf3 Nc6 Bc4 Nd4",
    "Fried Liver": "e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5 d5 exd5 Nxd5",
    "Traxler": "e4 e5 Nf3 Nc6 Bc4 Nf6 Ng5 Bc5",
    "Legal's trap": "e4 e5 Nf3 Nc6 Bc4 d6 Nc3 Bg4 h3 Bh5",
}


def values_by_depth(engine, board, setting):
    """{depth: {move: centipawns}} for every legal move."""
    table = {}
    limit, lines = chess.engine.Limit(depth=DEPTH), board.legal_moves.count()
    with engine.analysis(board, limit, multipv=lines, options=setting, game=object()) as search:
        for line in search:
            if "pv" in line:
                value = max(-CAP, min(CAP, line["score"].relative.score(mate_score=10 * CAP)))
                table.setdefault(line["depth"], {})[board.san(line["pv"][0])] = value
    return table


def rows(engine, position):
    """The moves that end up best, and any that some depth put first."""
    board = chess.Board()
    for move in POSITIONS[position].split():
        board.push_san(move)
    tables = {name: values_by_depth(engine, board, setting) for name, setting in SETTINGS.items()}
    final = tables["nnue"][DEPTH]
    leaders = [
        max(values, key=values.get) for table in tables.values() for values in table.values()
    ]
    moves = dict.fromkeys(sorted(final, key=final.get, reverse=True)[:MOVES] + leaders)
    for name, table in tables.items():
        for move in moves:
            yield position, name, move, *(table[depth][move] for depth in range(1, DEPTH + 1))


if __name__ == "__main__":
    with (
        chess.engine.SimpleEngine.popen_uci(sys.argv[1]) as engine,
        Path(__file__).with_name("chess_depths.csv").open("w", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["position", "setting", "move", *range(1, DEPTH + 1)])
        for position in POSITIONS:
            writer.writerows(rows(engine, position))
