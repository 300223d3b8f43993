limits: {memory: 2}
kept: {new: 1}
